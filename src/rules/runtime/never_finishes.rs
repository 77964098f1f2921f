use crate::diagnostic::words::quote;
use crate::document::Lookup;
use crate::kube::{Container, Kind};
use crate::rules::{Context, Reporter};
use crate::workload::{Group, Owner};

rule! {
    /// A job's pod has a helper that never ends.
    ///
    /// A Job is complete when all containers of its pod have ended. A proxy or a log shipper among `containers` keeps
    /// it running, and keeps its GPUs.
    ///
    /// ```yaml fails Job
    /// template: {spec: {containers: {1: {name: logs, image: "fluent/fluent-bit:3.2"}}}}
    /// ```
    /// ```yaml passes Job
    /// template: {spec: {initContainers: [{name: logs, image: "fluent/fluent-bit:3.2", restartPolicy: Always}]}}
    /// ```
    id: "runtime/never-finishes",
    severity: Warning,
    follows: "Kubernetes 1.34's Job controller",
    checks: [Pod(check)],
}

const DAEMONS: [&str; 9] = [
    "cloud-sql-proxy",
    "gce-proxy",
    "fluent-bit",
    "fluentd",
    "filebeat",
    "promtail",
    "envoy",
    "dcgm-exporter",
    "tensorboard",
];

fn check(group: &Group, cx: &Context, report: &mut Reporter) {
    let must_end = matches!(group.owner, Owner::Job(_)) || cx.object.is(Kind::VolcanoJob);
    // With one namespace of processes, the work can stop its helper.
    if !must_end || group.pod.regular_containers().nth(1).is_none() || group.pod.get("shareProcessNamespace").is_true()
    {
        return;
    }
    let is_daemon = |container: &&Container| {
        let program = container.get("command").items().next().str();
        let is_stoppable = crate::kube::command::items(container).any(|item| item.text().contains("quitquitquit"));
        let name = program.map(crate::kube::command::base_name).or(container.image().map(|image| image.name()));
        name.is_some_and(|name| DAEMONS.contains(&name)) && !is_stoppable
    };
    for daemon in group.pod.regular_containers().filter(is_daemon) {
        report
            .at_field(
                daemon.node,
                "name",
                format!("The container {} runs until it is stopped, so the job never completes", quote(daemon.name)),
            )
            .help("Move it to `initContainers`, with `restartPolicy: Always`");
    }
}
