use super::parse_bool;
use super::route::managed_metadata;
use crate::diagnostic::GateId;
use crate::document::Lookup;
use crate::kube::label::KUEUE_QUEUE;
use crate::rules::k8s::server::Server;
use crate::rules::{Context, Reporter};
use crate::workload::Group;

rule! {
    /// A queued pod's topology annotations do not go together.
    ///
    /// A pod's topology is required, preferred or unconstrained, and its level is a node label's key. A slice needs
    /// both a level and a size.
    ///
    /// ```yaml fails CronJob
    /// jobTemplate:
    ///   metadata: {labels: {kueue.x-k8s.io/queue-name: team}}
    ///   spec: {template: {metadata: {annotations: {kueue.x-k8s.io/podset-required-topology: same rack}}}}
    /// ```
    /// ```yaml passes CronJob
    /// jobTemplate:
    ///   metadata: {labels: {kueue.x-k8s.io/queue-name: team}}
    ///   spec: {template: {metadata: {annotations: {kueue.x-k8s.io/podset-required-topology: example.com/rack}}}}
    /// ```
    id: "kueue/topology",
    severity: Error,
    gate: Operator,
    follows: "the webhooks of Kueue 0.19",
    checks: [Pod(check)],
    needs_cluster: true,
    needs_whole_pod: true,
}

/// The first two name a level.
pub(super) const REQUESTS: [&str; 3] = [
    "kueue.x-k8s.io/podset-required-topology",
    "kueue.x-k8s.io/podset-preferred-topology",
    "kueue.x-k8s.io/podset-unconstrained-topology",
];
const SLICE_LEVEL: &str = "kueue.x-k8s.io/podset-slice-required-topology";
const SLICE_SIZE: &str = "kueue.x-k8s.io/podset-slice-size";

fn check(group: &Group, cx: &Context, report: &mut Reporter) {
    let Some(annotations) = group.pod.metadata.get("annotations") else { return };
    if !managed_metadata(&cx.object).get("labels").has(KUEUE_QUEUE) {
        return;
    }
    let mut server = Server::of_object(cx, report);
    let server = &mut server.with_outcome(GateId::Operator, "Kueue refuses the job");
    server.at_most_one(annotations, &REQUESTS);
    let [required, preferred, unconstrained] = REQUESTS;
    for key in [required, preferred, SLICE_LEVEL] {
        server.field(annotations, key).qualified_name();
    }
    let not_boolean = |text: &str| parse_bool(text).is_none().then_some("is not a boolean");
    server.field(annotations, unconstrained).passes(not_boolean, "Write \"true\" or \"false\"");
    let not_size =
        |text: &str| (!text.parse::<i32>().is_ok_and(|size| size > 0)).then_some("is not a positive whole number");
    server.field(annotations, SLICE_SIZE).passes(not_size, "Write the number of pods in a slice");
    if annotations.has(SLICE_LEVEL) {
        server.field(annotations, SLICE_SIZE).required();
    } else {
        server.field(annotations, SLICE_SIZE).forbidden("without a `podset-slice-required-topology`");
    }
}
