use super::wording::{outcome, subject};
use crate::diagnostic::words::{or_list, quote};
use crate::document::Lookup;
use crate::rules::{Context, Reporter};
use crate::schema::{Fault, Problem};

rule! {
    /// A custom resource lacks a field that its CRD requires.
    ///
    /// A field with nothing after its colon counts as missing. One that has a default, or that the operator's
    /// webhook fills in, may be left out.
    ///
    /// ```yaml fails
    /// {apiVersion: ray.io/v1, kind: RayCluster, metadata: {name: tune}, spec: {rayVersion: 2.52.0}}
    /// ```
    /// ```yaml passes
    /// {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: spot}}
    /// ```
    id: "schema/missing-field",
    severity: Error,
    gate: ApiServer,
    follows: "kube-apiserver 1.34, CRD validation",
    checks: [Schema(check)],
    supersedes: Supersedes::Consequences,
    denies_in_webhook: false,
    in_recipe: InRecipe::Blocks,
}

fn check(fault: &Fault, _: &Context, report: &mut Reporter) {
    let Problem::MissingField(field) = fault.problem else { return };
    let (name, holder) = (quote(&field.name), subject(fault));
    let state = if fault.node.entry(&field.name).is_some() { "leaves empty" } else { "lacks" };
    let message = format!("{holder} {state} the required field {name}, so {}", outcome(fault));
    let help = match field.shape.limits.as_ref().filter(|limits| !limits.choices.is_empty()) {
        Some(limits) => format!("Set {name} to {}", or_list(limits.choices.iter().map(|choice| quote(choice)))),
        None => format!("Add {name}, which takes {}", field.shape.noun()),
    };
    report.at_field(fault.node, &field.name, message).help(help);
}
