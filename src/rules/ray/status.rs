use crate::document::{Lookup, Node};
use crate::kube::Kind;
use crate::rules::{Context, Reporter};
use crate::workload::ray::{RayJob, SubmissionMode};

rule! {
    /// A live Ray object's `status` is one that KubeRay refuses to act on.
    ///
    /// A cluster is both suspending and suspended, or a job waits for a submission outside `InteractiveMode`. The API
    /// server drops `status` from a new object, so this is a warning.
    ///
    /// ```yaml fails
    /// apiVersion: ray.io/v1
    /// kind: RayJob
    /// metadata: {name: tune}
    /// spec: {entrypoint: python tune.py, clusterSelector: {ray.io/cluster: workbench}}
    /// status: {jobDeploymentStatus: Waiting}
    /// ```
    /// ```yaml passes
    /// apiVersion: ray.io/v1
    /// kind: RayJob
    /// metadata: {name: tune}
    /// spec: {submissionMode: InteractiveMode, clusterSelector: {ray.io/cluster: workbench}}
    /// status: {jobDeploymentStatus: Waiting}
    /// ```
    id: "ray/status",
    severity: Warning,
    gate: Operator,
    follows: "KubeRay 1.7",
    checks: [Kinds(&[Kind::RayCluster, Kind::RayJob], check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let Some(status) = cx.object.root.get("status") else { return };
    let holding = |name: &str| {
        let holds = |item: &Node| item.get("type").str() == Some(name) && item.get("status").str() == Some("True");
        status.get("conditions").items().find(holds)
    };
    let stuck = match RayJob::of(cx.object) {
        Some(job) => status
            .get("jobDeploymentStatus")
            .filter(|state| state.str() == Some("Waiting") && job.mode() != Some(SubmissionMode::Interactive))
            .map(|state| (state, "The job is `Waiting` outside `InteractiveMode`")),
        None => holding("RayClusterSuspending")
            .and(holding("RayClusterSuspended"))
            .map(|condition| (condition, "The cluster is both suspending and suspended")),
    };
    if let Some((node, problem)) = stuck {
        report.at(node, format!("{problem}, so KubeRay takes it no further")).help("Delete it and create it anew");
    }
}
