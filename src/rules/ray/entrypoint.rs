use crate::document::Lookup;
use crate::rules::{Context, Reporter};
use crate::workload::ray::{KINDS, RayJob, SubmissionMode};

rule! {
    /// A RayJob has no `entrypoint`.
    ///
    /// Its cluster starts, and `ray job submit` then fails for want of a command. None is needed in `InteractiveMode`,
    /// or when the submitter's container has a `command` of its own.
    ///
    /// ```yaml fails RayJob
    /// entrypoint: ""
    /// ```
    /// ```yaml passes RayJob
    /// entrypoint: python embed.py
    /// ```
    id: "ray/entrypoint",
    severity: Error,
    gate: Start,
    follows: "KubeRay 1.7 and Ray 2.61",
    checks: [Kinds(KINDS, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let Some(job) = RayJob::of(cx.object) else { return };
    if job.get("entrypoint").is_some_and(|entrypoint| !entrypoint.text().trim().is_empty()) {
        return;
    }
    let submitter = job.get("submitterPodTemplate").at(&["spec", "containers"]).items().next();
    let has_own_command = submitter.get("command").is_some_and(|words| !words.is_list() || !words.items().is_empty());
    let (outcome, is_sure) = match job.mode() {
        Some(SubmissionMode::K8sJob) if has_own_command => return,
        // The submitter follows a job that the cluster has already under this id.
        Some(SubmissionMode::K8sJob) if job.selector().is_some() && job.node.has("jobId") => {
            ("`ray job submit` fails unless the cluster has that `jobId`", false)
        }
        Some(SubmissionMode::K8sJob | SubmissionMode::Sidecar) => ("`ray job submit` fails", true),
        Some(SubmissionMode::Http) => ("it has nothing to run", false),
        Some(SubmissionMode::Interactive) | None => return,
    };
    report
        .at_field(job.node, "entrypoint", format!("The job has no `entrypoint`, so {outcome}"))
        .help("Set `entrypoint` to the command that the job runs, such as `python train.py`")
        .warning_if(!is_sure);
}
