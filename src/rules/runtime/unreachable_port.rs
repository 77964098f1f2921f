use super::{at_value, at_word};
use crate::document::{Lookup, Node};
use crate::kube::Phase;
use crate::program::{Command, Meaning, Value};
use crate::rules::{Context, Process, Reporter};
use crate::workload::ray::named;

rule! {
    /// A probe or a declared port does not lead to the server.
    ///
    /// A probe's named port must be one of its own container's. A model server must listen on the port that is probed,
    /// and on the pod's address: SGLang listens on 127.0.0.1 unless it is told otherwise.
    ///
    /// ```yaml fails container
    /// command: [vllm, serve, /models/chat]
    /// readinessProbe: {httpGet: {path: /health, port: 8080}}
    /// ```
    /// ```yaml passes container
    /// command: [vllm, serve, /models/chat, --port=8080]
    /// readinessProbe: {httpGet: {path: /health, port: 8080}}
    /// ```
    id: "runtime/unreachable-port",
    severity: Warning,
    gate: Start,
    follows: "the kubelet 1.34, vLLM 0.12 and SGLang 0.5",
    checks: [Process(check)],
}

fn check(process: &Process, _: &Context, report: &mut Reporter) {
    if process.entrypoint.is_some() || process.group.is_partial {
        return;
    }
    let container = process.container;
    let probes = container.node.entries().filter(|field| field.key().ends_with("Probe"));
    let probed = probes.filter_map(|probe| probe.get("httpGet").or(probe.get("tcpSocket")).get("port"));
    let number =
        |port: Node| port.int().or_else(|| named(container.get("ports"), port.text()).get("containerPort").int());
    let has_all_ports = !process.adapter().may_add_ports;
    for port in probed.clone().filter(|&port| has_all_ports && port.str().is_some() && number(port).is_none()) {
        report
            .at(port, format!("The container has no port named {}, so the probe never runs", port.describe()))
            .help("Give one of the container's `ports` that name, or state the number");
    }
    let Some(server) = lone_server(process) else { return };
    if probed.clone().next().is_some() || container.get("ports").is_some() {
        check_address(server, report);
    }
    let Some((_, listens)) = listening_port(process) else { return };
    if let Some((node, port)) =
        probed.filter_map(|node| Some((node, number(node)?))).find(|&(_, port)| port.unsigned_abs() != listens)
    {
        report
            .at(
                node,
                format!("The probe goes to port {port}, but {} listens on {listens}, so it never passes", server.name),
            )
            .help(format!("Probe port {listens}, or pass `--port {port}`"));
    }
}

/// Another container, or another program in this one, may be a proxy in front of the server.
fn lone_server<'l>(process: &'l Process<'l>) -> Option<&'l Command<'l>> {
    let mut servers = process.line.commands.iter().filter(|command| command.server().is_some());
    let (Some(server), None) = (servers.next(), servers.next()) else { return None };
    let is_alone = process.group.pod.containers.iter().filter(|other| other.phase != Phase::Init).count() == 1
        && !process.line.has_background_command;
    let listens =
        server.server()?.listens.is_some() && !server.has(Meaning::Headless) && !server.has(Meaning::NodeRank);
    (is_alone && listens && server.is_certain && server.shows_all_options()).then_some(server)
}

/// The only server of the pod, and its only port.
pub(super) fn listening_port<'l>(process: &'l Process<'l>) -> Option<(&'l Command<'l>, u64)> {
    let server = lone_server(process)?;
    let default = server.server()?.listens?.port;
    Some((server, server.option(Meaning::Port).map_or(default, Value::count)?))
}

fn check_address(server: &Command, report: &mut Reporter) {
    let finding = match server.option(Meaning::ListenAddress) {
        Some(host) if host.is_loopback() => {
            at_value(report, host, format_args!(", so nothing outside the pod reaches the server"))
        }
        None if server.server().and_then(|it| it.listens).is_some_and(|listens| listens.on_loopback) => {
            let message = format!(
                "{} has no `--host` and listens on 127.0.0.1, so nothing outside the pod reaches it",
                server.name
            );
            let package = server.started_as().split('.').next().unwrap_or_default();
            at_word(report, server.node, package, message)
        }
        _ => return,
    };
    finding.help("Listen on `0.0.0.0`");
}
