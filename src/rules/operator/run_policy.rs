use crate::diagnostic::words::quote;
use crate::document::Lookup;
use crate::rules::schema::relocate::{Move, follow};
use crate::rules::schema::wording::outcome;
use crate::rules::{Context, Reporter};
use crate::schema::{Fault, Problem};

rule! {
    /// A TFJob or PyTorchJob has its run policy in the form of the other operator.
    ///
    /// Arena's CRDs have `cleanPodPolicy` and its like right under `spec`, and training-operator's have them under
    /// `spec.runPolicy`. Both are `kubeflow.org/v1`, and each refuses the other's form. With no CRD given,
    /// training-operator is assumed, but a job that carries Arena's labels may use either form.
    ///
    /// ```yaml fails PyTorchJob
    /// ttlSecondsAfterFinished: 3600
    /// ```
    /// ```yaml passes PyTorchJob
    /// runPolicy: {ttlSecondsAfterFinished: 3600}
    /// ```
    id: "operator/run-policy",
    severity: Error,
    gate: ApiServer,
    follows: "the CRDs of Arena 0.15.5 and training-operator 1.9.4",
    checks: [Schema(check)],
    denies_in_webhook: false,
    needs_cluster: true,
}

fn check(fault: &Fault, cx: &Context, report: &mut Reporter) {
    let is_given = || cx.facts.cluster.schemas.is_defined(cx.object.group, cx.object.kind_name);
    let (place, help) = match fault.problem {
        Problem::FlatRunPolicy if is_given() => ("the cluster's CRD", "Move it under `spec.runPolicy`"),
        Problem::FlatRunPolicy => (
            "training-operator",
            "Move it under `spec.runPolicy`; if the cluster has Arena's CRD, give that with `--cluster`",
        ),
        Problem::NestedRunPolicy => {
            let message = format!("Arena's CRD for {} has no `runPolicy`, so {}", cx.object.kind_name, outcome(fault));
            report.at_key(fault.node, message).help("Move the fields of `runPolicy` up, right under `spec`");
            return;
        }
        _ => return,
    };
    let key = quote(fault.key);
    let message = format!("{key} is right under `spec`, but {place} has it in `runPolicy`, so {}", outcome(fault));
    let title = "Move it under `spec.runPolicy`";
    let moved = cx.object.spec().filter(|spec| spec.get("runPolicy").entry(fault.key).is_none()).and_then(|holder| {
        let (target, new_maps) = follow(holder, &["runPolicy"])?;
        Move { entry: fault.node, holder, target, new_maps }.edits(title, cx, report)
    });
    report.at_key(fault.node, message).help(help).fix(title, false, moved);
}
