use crate::document::Lookup;
use crate::kube::Kind;
use crate::kube::label::KUEUE_QUEUE;
use crate::rules::kueue::is_surely_judged;
use crate::rules::{Context, Reporter};
use crate::workload::spark::Application;

rule! {
    /// A SparkApplication in a Kueue queue has dynamic allocation, or does not run in cluster mode.
    ///
    /// Kueue admits a fixed number of pods. Its integration for Spark is off by default, so this is a warning unless
    /// Kueue's Configuration turns it on.
    ///
    /// ```yaml fails
    /// apiVersion: sparkoperator.k8s.io/v1beta2
    /// kind: SparkApplication
    /// metadata: {name: etl, labels: {kueue.x-k8s.io/queue-name: team}}
    /// spec:
    ///   {type: Python, sparkVersion: 4.0.0, image: "spark:4.0.0", mainApplicationFile: "local:///etl.py",
    ///    driver: {serviceAccount: spark}, executor: {instances: 2}, dynamicAllocation: {enabled: true}}
    /// ```
    /// ```yaml passes
    /// apiVersion: sparkoperator.k8s.io/v1beta2
    /// kind: SparkApplication
    /// metadata: {name: etl, labels: {kueue.x-k8s.io/queue-name: team}}
    /// spec:
    ///   {type: Python, sparkVersion: 4.0.0, image: "spark:4.0.0", mainApplicationFile: "local:///etl.py",
    ///    driver: {serviceAccount: spark}, executor: {instances: 2}}
    /// ```
    id: "spark/queued",
    severity: Error,
    gate: Operator,
    follows: "the SparkApplication webhook of Kueue 0.19",
    checks: [Kinds(&[Kind::SparkApplication], check)],
    needs_cluster: true,
}

fn check(cx: &Context, report: &mut Reporter) {
    let Some(queue) = cx.object.label(KUEUE_QUEUE).filter(|queue| queue.filled().is_some()) else { return };
    let Some((application, is_sure)) = Application::of(&cx.object).zip(is_surely_judged(cx)) else { return };
    let mode = application.spec.get("mode").filter(|mode| mode.filled().is_some_and(|mode| mode != "cluster"));
    let dynamic = application.spec.at(&["dynamicAllocation", "enabled"]).filter(|switch| switch.is_true());
    let faults = [
        (mode, "does not run in cluster mode", "Set `mode: cluster`"),
        (dynamic, "has dynamic allocation", "Turn it off, and set `executor.instances`"),
    ];
    for (node, fault, help) in faults {
        let Some(node) = node else { continue };
        report
            .at(node, format!("The application in the queue {} {fault}, so Kueue refuses it", queue.describe()))
            .help(help)
            .related(queue, "the queue")
            .warning_if(!is_sure);
    }
}
