use crate::document::Lookup;
use crate::kube::label::KUEUE_QUEUE;
use crate::rules::kueue::is_surely_judged;
use crate::rules::{Context, Reporter};
use crate::workload::ray::{KINDS, RayCluster};

rule! {
    /// A Ray workload in a Kueue queue has the autoscaler on.
    ///
    /// Kueue admits a fixed number of pods, and its webhook refuses a cluster that could grow past it, unless the
    /// workload is marked as elastic.
    ///
    /// ```yaml fails
    /// apiVersion: ray.io/v1
    /// kind: RayCluster
    /// metadata: {name: tune, labels: {kueue.x-k8s.io/queue-name: team}}
    /// spec:
    ///   enableInTreeAutoscaling: true
    ///   headGroupSpec: {resources: {CPU: "0"}, template: {spec: {containers: [{name: ray, image: ray}]}}}
    ///   workerGroupSpecs: []
    /// ```
    /// ```yaml passes
    /// apiVersion: ray.io/v1
    /// kind: RayCluster
    /// metadata: {name: tune, labels: {kueue.x-k8s.io/queue-name: team}}
    /// spec:
    ///   headGroupSpec: {resources: {CPU: "0"}, template: {spec: {containers: [{name: ray, image: ray}]}}}
    /// ```
    id: "ray/queued-autoscaling",
    severity: Error,
    gate: Operator,
    follows: "Kueue's webhooks for Ray",
    checks: [Kinds(KINDS, check)],
}

const ELASTIC_ANNOTATION: &str = "kueue.x-k8s.io/elastic-job";

fn check(cx: &Context, report: &mut Reporter) {
    let Some(queue) = cx.object.label(KUEUE_QUEUE).filter(|queue| queue.filled().is_some()) else { return };
    let Some(switch) = RayCluster::started_by(cx.object).and_then(RayCluster::autoscaling) else { return };
    // Kueue judges a cluster that another object made by that object, and does not know a RayCronJob.
    let Some(is_sure) = is_surely_judged(cx).filter(|_| !cx.object.metadata().has("ownerReferences")) else { return };
    if cx.object.annotation(ELASTIC_ANNOTATION).map(|mark| mark.text()) != Some("true") {
        report
            .at(
                switch,
                format!("The autoscaler is on in a workload of the queue {}, so Kueue refuses it", queue.describe()),
            )
            .help(format!("Turn the autoscaler off, or add the annotation `{ELASTIC_ANNOTATION}: \"true\"`"))
            .related(queue, "the queue")
            .warning_if(!is_sure);
    }
}
