use super::wording::{is_off, since};
use crate::document::Lookup;
use crate::document::edit::Value;
use crate::kube::Kind;
use crate::kube::label::KUEUE_QUEUE;
use crate::rules::kueue::is_surely_judged;
use crate::rules::{Context, Reporter};
use crate::workload::ray::RayJob;

rule! {
    /// A RayJob in a Kueue queue keeps its cluster, or both describes and selects one.
    ///
    /// Kueue frees a job's quota when the job ends, so its webhook demands `shutdownAfterJobFinishes`. It leaves alone
    /// a job that only selects a cluster.
    ///
    /// ```yaml fails
    /// apiVersion: ray.io/v1
    /// kind: RayJob
    /// metadata: {name: tune, labels: {kueue.x-k8s.io/queue-name: team}}
    /// spec:
    ///   entrypoint: python tune.py
    ///   rayClusterSpec:
    ///     headGroupSpec: {resources: {CPU: "2"}, template: {spec: {containers: [{name: ray, image: ray}]}}}
    /// ```
    /// ```yaml passes
    /// apiVersion: ray.io/v1
    /// kind: RayJob
    /// metadata: {name: tune, labels: {kueue.x-k8s.io/queue-name: team}}
    /// spec:
    ///   entrypoint: python tune.py
    ///   shutdownAfterJobFinishes: true
    ///   rayClusterSpec:
    ///     headGroupSpec: {resources: {CPU: "2"}, template: {spec: {containers: [{name: ray, image: ray}]}}}
    /// ```
    id: "ray/queued-job",
    severity: Error,
    gate: Operator,
    follows: "the RayJob webhook of Kueue 0.19",
    checks: [Kinds(&[Kind::RayJob], check)],
}

const SHUTDOWN: &str = "shutdownAfterJobFinishes";

fn check(cx: &Context, report: &mut Reporter) {
    let Some(queue) = cx.object.label(KUEUE_QUEUE).filter(|queue| queue.filled().is_some()) else { return };
    let Some(job) = RayJob::of(cx.object).filter(|job| job.node.has("rayClusterSpec")) else { return };
    let Some(is_sure) = is_surely_judged(cx) else { return };
    // `ray/job-lifetime` asks for the same switch.
    let is_reported =
        job.get("suspend").is_true() || (job.get("ttlSecondsAfterFinished").int() > Some(0) && since(4).holds(cx));
    let subject = || format!("The job in the queue {}", queue.describe());
    if let Some(selector) = job.selector() {
        report
            .at(selector, format!("{} both selects a cluster and describes one, so Kueue refuses it", subject()))
            .help("Remove one of `clusterSelector` and `rayClusterSpec`")
            .related(queue, "the queue")
            .warning_if(!is_sure);
    } else if is_off(job.get(SHUTDOWN)) && !is_reported {
        let edits = cx.edit(|editor| editor.set(job.node, &[SHUTDOWN], Value::Bool(true)));
        report
            .at_field(job.node, SHUTDOWN, format!("{} keeps its cluster when it ends, so Kueue refuses it", subject()))
            .help(format!("Set `{SHUTDOWN}: true`"))
            .related(queue, "the queue")
            .warning_if(!is_sure)
            .fix("Shut the cluster down after the job", false, edits.filter(|_| !job.node.has("deletionStrategy")));
    }
}
