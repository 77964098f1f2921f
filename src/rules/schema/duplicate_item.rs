use super::wording::outcome;
use crate::diagnostic::words::{and_list, quote};
use crate::document::Lookup;
use crate::rules::{Context, Reporter};
use crate::schema::{Fault, Problem};

rule! {
    /// A list in a custom resource has two items that its CRD wants to differ.
    ///
    /// This is stricter than a Pod, which takes a repeated variable or port with a warning.
    ///
    /// ```yaml fails PyTorchJob
    /// pytorchReplicaSpecs: {Worker: {template: {spec: {imagePullSecrets: [{name: registry}, {name: registry}]}}}}
    /// ```
    /// ```yaml passes PyTorchJob
    /// pytorchReplicaSpecs: {Worker: {template: {spec: {imagePullSecrets: [{name: registry}, {name: mirror}]}}}}
    /// ```
    id: "schema/duplicate-item",
    severity: Error,
    gate: ApiServer,
    follows: "kube-apiserver 1.34, CRD validation",
    checks: [Schema(check)],
    supersedes: Supersedes::Consequences,
    denies_in_webhook: false,
    in_recipe: InRecipe::Blocks,
}

fn check(fault: &Fault, _: &Context, report: &mut Reporter) {
    let Problem::Duplicate { first, keys } = fault.problem else { return };
    let written = || keys.iter().filter_map(|key| fault.node.get(key));
    let again = written().next().unwrap_or(fault.node);
    let repeated = match and_list(written().map(|key| format!("{} {}", quote(key.key()), key.describe()))) {
        _ if keys.is_empty() => format!("{} twice", fault.node.describe()),
        same if same.is_empty() => format!("two items with no {}", and_list(keys.iter().map(|key| quote(key)))),
        same => format!("two items with {same}"),
    };
    let message = format!("{} has {repeated}, so {}", quote(fault.key), outcome(fault));
    report.at(again, message).help("Remove or change one of them").related(first, "the first one");
}
