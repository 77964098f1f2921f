use super::wording::{refuse, since};
use crate::document::{Lookup, Node};
use crate::rules::{Context, Reporter};
use crate::workload::ray::{KINDS, RayJob, SubmissionMode};

rule! {
    /// A job on a selected cluster asks for what only a cluster of its own allows.
    ///
    /// Suspending, retrying and `SidecarMode` all delete or change the cluster. A `rayClusterSpec` beside the selector
    /// is never started; that is a warning.
    ///
    /// ```yaml fails RayJob
    /// {clusterSelector: {ray.io/cluster: workbench}, rayClusterSpec: null, backoffLimit: 2}
    /// ```
    /// ```yaml passes RayJob
    /// {clusterSelector: {ray.io/cluster: workbench}, rayClusterSpec: null}
    /// ```
    id: "ray/cluster-selector",
    severity: Error,
    gate: Operator,
    follows: "KubeRay 1.7",
    checks: [Kinds(KINDS, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let Some((job, selector)) = RayJob::of(cx.object).and_then(|job| Some((job, job.selector()?))) else { return };
    let clash = |field: Option<Node>, report: &mut Reporter| {
        let Some(field) = field else { return };
        refuse(field, &format!("`{}` is {} in a job on a selected cluster", field.key(), field.describe()), cx, report)
            .help(format!("Remove `{}`, or give the job a `rayClusterSpec` in place of the selector", field.key()))
            .related(selector, "the selector");
    };
    clash(job.get("suspend").filter(|suspend| suspend.is_true()), report);
    since(6).check(cx, report, |report| clash(job.get("backoffLimit").filter(|it| it.int() > Some(0)), report));
    if job.mode() == Some(SubmissionMode::Sidecar) {
        clash(job.get("submissionMode"), report);
    }
    if let Some(unused) = job.get("rayClusterSpec")
        && selector.get("ray.io/cluster").filled().is_some()
    {
        report
            .at(unused, "The job selects a cluster, so its `rayClusterSpec` is never started")
            .help("Remove one of the two")
            .related(selector, "the selector")
            .warning();
    }
}
