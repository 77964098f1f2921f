use super::config::is_surely_judged;
use crate::diagnostic::GateId;
use crate::document::Lookup;
use crate::kube::label::KUEUE_QUEUE;
use crate::rules::k8s::server::Server;
use crate::rules::{Context, Reporter};
use crate::workload::Workload;

rule! {
    /// A queued Pod has only half of what puts it in a pod group.
    ///
    /// Each Pod of a group needs both its `pod-group-name` and a positive `pod-group-total-count`.
    ///
    /// ```yaml fails
    /// apiVersion: v1
    /// kind: Pod
    /// metadata:
    ///   name: rank-0
    ///   labels: {kueue.x-k8s.io/queue-name: team, kueue.x-k8s.io/pod-group-name: train}
    /// spec: {containers: [{name: main, image: "train:1", resources: {requests: {cpu: 1}}}]}
    /// ```
    /// ```yaml passes
    /// apiVersion: v1
    /// kind: Pod
    /// metadata:
    ///   name: rank-0
    ///   labels: {kueue.x-k8s.io/queue-name: team, kueue.x-k8s.io/pod-group-name: train}
    ///   annotations: {kueue.x-k8s.io/pod-group-total-count: "2"}
    /// spec: {containers: [{name: main, image: "train:1", resources: {requests: {cpu: 1}}}]}
    /// ```
    id: "kueue/pod-group",
    severity: Error,
    gate: Operator,
    follows: "the Pod webhook of Kueue 0.19",
    checks: [Workload(check)],
}

const NAME: &str = "kueue.x-k8s.io/pod-group-name";
const COUNT: &str = "kueue.x-k8s.io/pod-group-total-count";

fn check(_: &Workload, cx: &Context, report: &mut Reporter) {
    let pod = &cx.object;
    if !pod.is_pod() || pod.label(KUEUE_QUEUE).is_none() || pod.has_controller() {
        return;
    }
    let Some(is_sure) = is_surely_judged(cx) else { return };
    let earlier = report.findings.len();
    let mut server = Server::of_object(cx, report);
    let server = &mut server.with_outcome(GateId::Operator, "Kueue refuses the Pod");
    let name = [pod.annotation(NAME), pod.label(NAME)].into_iter().flatten().find(|name| name.filled().is_some());
    match (name, pod.annotation(COUNT)) {
        (Some(name), Some(count)) => {
            server.value(name).object_name();
            let fault =
                |text: &str| (!text.parse::<i64>().is_ok_and(|it| it > 0)).then_some("is not a positive whole number");
            server.value(count).passes(fault, "Write the number of Pods in the group");
        }
        (Some(name), None) => {
            server
                .refuse(name, format_args!("the pod group {} has no size", name.describe()))
                .help(format!("Add the annotation `{COUNT}`"));
        }
        (None, Some(count)) => {
            server.refuse(count, "the Pod has a group's size but no group").help(format!("Add the label `{NAME}`"));
        }
        (None, None) => {}
    }
    report.findings.iter_mut().skip(earlier).for_each(|finding| _ = finding.warning_if(!is_sure));
}
