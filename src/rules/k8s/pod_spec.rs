use super::Server;
use super::gates::Gate;
use crate::document::Lookup;
use crate::kube::{Kind, Pod};
use crate::rules::{Context, Reporter};
use crate::workload::{Group, Owner};

rule! {
    /// A field of a pod's `spec` is not valid: a class or account name, a gate, or a deadline.
    ///
    /// `priority`, `preemptionPolicy` and `overhead` are for the server to fill in from a class, and it refuses a
    /// pod that says otherwise.
    ///
    /// ```yaml fails pod
    /// runtimeClassName: NVIDIA
    /// ```
    /// ```yaml passes pod
    /// runtimeClassName: nvidia
    /// ```
    id: "k8s/invalid-pod-field",
    severity: Error,
    gate: ApiServer,
    follows: "kube-apiserver 1.34",
    checks: [Pod(check)],
}

fn check(group: &Group, cx: &Context, report: &mut Reporter) {
    let (pod, server) = (&group.pod, &mut Server::of_pod(cx, report));
    let account =
        if pod.get("serviceAccountName").filled().is_some() { "serviceAccountName" } else { "serviceAccount" };
    for key in [account, "nodeName", "priorityClassName"] {
        server.field(pod.spec, key).unless_empty().object_name();
    }
    server.field(pod.spec, "runtimeClassName").object_name();
    for (list, key) in [("readinessGates", "conditionType"), ("schedulingGates", "name")] {
        for gate in pod.get(list).items() {
            server.field(gate, key).required().qualified_name();
        }
    }
    if !pod.get("schedulingGates").items().is_empty() {
        server.later("pods").field(pod.spec, "nodeName").unless_empty().forbidden("beside `schedulingGates`");
    }
    if let Some(pod_group) = pod.get("schedulingGroup")
        && server.has(Gate::POD_GROUPS)
    {
        server.field(pod_group, "podGroupName").required().object_name();
    }
    check_admitted_fields(pod, server);
    if matches!(group.owner, Owner::ReplicaSet | Owner::StatefulSet | Owner::DaemonSet) {
        Server::of_owner(cx, report).field(pod.spec, "activeDeadlineSeconds").forbidden("in pods that never end");
    } else {
        server.field(pod.spec, "activeDeadlineSeconds").within(1..=i32::MAX.into());
    }
}

/// The Priority and RuntimeClass admission plugins are on in every usual cluster, and see only pods.
fn check_admitted_fields(pod: &Pod, server: &mut Server) {
    let policy = server.field(pod.spec, "preemptionPolicy").one_of(&["PreemptLowerPriority", "Never"]).valid();
    if server.is_live_pod() {
        return;
    }
    let server = &mut server.later("pods");
    if pod.get("priorityClassName").filled().is_none() {
        let priority = pod.get("priority").filter(|priority| priority.int() != Some(0));
        for field in priority.into_iter().chain(policy.filter(|policy| policy.text() == "Never")) {
            let fault =
                format_args!("`{}` is {}, and no PriorityClass is named that says so", field.key(), field.describe());
            // The cluster's default class may happen to say the same.
            server.refuse(field, fault).warning().help("Remove it, and set `priorityClassName`");
        }
    }
    // An empty map is lost when a template is stored, but not in a Pod.
    let reaches_admission = server.cx.object.is(Kind::Pod) || !pod.get("overhead").entries().is_empty();
    if reaches_admission && !pod.spec.has("runtimeClassName") {
        server.field(pod.spec, "overhead").forbidden("without a `runtimeClassName`");
    }
}
