use crate::diagnostic::words::quote;
use crate::document::{Lookup, Node};
use crate::kube::{Container, Kind, Phase, command};
use crate::rules::{Context, Reporter};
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

const DAEMONS: [&str; 12] = [
    "cloud-sql-proxy",
    "gce-proxy",
    "fluent-bit",
    "fluentd",
    "filebeat",
    "promtail",
    "envoy",
    "dcgm-exporter",
    "tensorboard",
    "redis",
    "redis-server",
    "vllm-openai",
];
const ENDLESS: [&str; 2] = ["sleep infinity", "tail -f /dev/null"];

fn check(group: &Group, cx: &Context, report: &mut Reporter) {
    if group.pod.containers.len() < 2 {
        return;
    }
    let ends_with_pod = matches!(group.owner, Owner::Job(_))
        || cx.object.is(Kind::VolcanoJob)
        || cx.object.is(Kind::PyTorchJob) && group.is_chief;
    // With one namespace of processes, the work can stop its helper.
    let must_end = ends_with_pod
        && !group.pod.get("shareProcessNamespace").is_true()
        && group.pod.regular_containers().any(|container| !runs_for_ever(container));
    for container in group.pod.containers.iter() {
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

fn runs_for_ever(container: &Container) -> bool {
    let words = command::items(container).map(Node::text);
    let program = container.get("command").items().next().str().map(command::base_name);
    let name = program.or(container.image().map(|image| image.name()));
    let is_daemon = name.is_some_and(|name| DAEMONS.contains(&name));
    let is_idle = words.clone().eq(["sleep", "infinity"])
        || words.clone().last().is_some_and(|script| ENDLESS.contains(&script.trim()));
    is_idle || is_daemon && !words.clone().any(|word| word.contains("quitquitquit"))
}
