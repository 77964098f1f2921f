use super::route::managed_metadata;
use crate::document::Lookup;
use crate::kube::label::KUEUE_QUEUE;
use crate::rules::{Context, Reporter};
use crate::workload::Workload;

rule! {
    /// A queue is named where Kueue does not look, so the job runs outside the queue.
    ///
    /// The name goes in a label, not an annotation. For a CronJob, it goes on the `jobTemplate`.
    ///
    /// ```yaml fails CronJob
    /// jobTemplate: {metadata: {annotations: {kueue.x-k8s.io/queue-name: team}}}
    /// ```
    /// ```yaml passes CronJob
    /// jobTemplate: {metadata: {labels: {kueue.x-k8s.io/queue-name: team}}}
    /// ```
    id: "kueue/misplaced-queue",
    severity: Warning,
    gate: Placement,
    follows: "Kueue 0.19",
    checks: [Workload(check)],
    needs_cluster: true,
    needs_whole_pod: true,
}

fn check(_: &Workload, cx: &Context, report: &mut Reporter) {
    let (Some(kueue), metadata) = (cx.object.adapter().kueue, managed_metadata(&cx.object)) else { return };
    if metadata.get("labels").has(KUEUE_QUEUE) {
        return;
    }
    let (entry, place, help) = match (cx.object.label(KUEUE_QUEUE), metadata.get("annotations").get(KUEUE_QUEUE)) {
        (Some(label), _) => (
            label,
            format!("on the {} itself", cx.object.kind_name),
            format!("Move the label to `{}.labels`", kueue.metadata.join(".")),
        ),
        (_, Some(annotation)) => (annotation, "in an annotation".to_owned(), "Move it to `labels`".to_owned()),
        _ => return,
    };
    report
        .at_key(entry, format!("The queue {} is named {place}, so Kueue does not see it", entry.describe()))
        .help(help);
}
