use crate::diagnostic::words::quote;
use crate::document::Lookup;
use crate::kube::Phase;
use crate::program::runs_for_ever;
use crate::rules::{Context, Reporter};
use crate::workload::adapter::Ending;
use crate::workload::{Group, Owner};

rule! {
    /// A pod has a container that must end, and never does.
    ///
    /// A Job is complete when all containers of its pod have ended. A proxy or a log shipper among `containers` keeps
    /// it running, and keeps its GPUs. An init container that is no sidecar holds back all that follow it.
    ///
    /// ```yaml fails Job
    /// template: {spec: {containers: {1: {name: logs, image: "fluent/fluent-bit:3.2"}}}}
    /// ```
    /// ```yaml passes Job
    /// template: {spec: {initContainers: [{name: logs, image: "fluent/fluent-bit:3.2", restartPolicy: Always}]}}
    /// ```
    id: "runtime/never-finishes",
    severity: Warning,
    gate: Start,
    follows: "Kubernetes 1.34's Job controller",
    checks: [Pod(check)],
}

fn check(group: &Group, cx: &Context, report: &mut Reporter) {
    if group.pod.containers.len() < 2 {
        return;
    }
    let ending = cx.object.adapter().ending;
    let ends_with_pod = matches!(group.owner, Owner::Job(_))
        || ending == Ending::WithAllPods
        || ending == Ending::WithChiefPod && group.is_chief;
    // With one namespace of processes, the work can stop its helper.
    let must_end = ends_with_pod
        && !group.pod.get("shareProcessNamespace").is_true()
        && group.pod.regular_containers().any(|container| !runs_for_ever(container));
    for container in group.pod.containers.iter().filter(|container| !container.is_operators_init()) {
        let (outcome, help) = match container.phase {
            Phase::Init => ("the containers after it never start", "Make it a sidecar, with `restartPolicy: Always`"),
            Phase::Regular if must_end => {
                ("the job never completes", "Move it to `initContainers`, with `restartPolicy: Always`")
            }
            _ => continue,
        };
        if runs_for_ever(container) {
            let message = format!("The container {} runs until it is stopped, so {outcome}", quote(container.name));
            report.at_field(container.node, "name", message).help(help);
        }
    }
}
