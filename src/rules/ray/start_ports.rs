use super::options;
use super::wording::{groups_with_params, start_failure};
use crate::document::{Lookup, Node};
use crate::rules::{Context, Reporter};
use crate::workload::ray::{KINDS, RayGroup};

rule! {
    /// Two of Ray's components are given one port, or a port is out of range.
    ///
    /// Ray keeps 10002 to 19999 for its worker processes, unless `min-worker-port` and `max-worker-port` say
    /// otherwise. It has 8265 for the dashboard, 8080 for metrics, 52365 for its agent and, on the head, 6379.
    ///
    /// ```yaml fails RayCluster
    /// headGroupSpec: {rayStartParams: {node-manager-port: "12346"}}
    /// ```
    /// ```yaml passes RayCluster
    /// headGroupSpec: {rayStartParams: {node-manager-port: "9346"}}
    /// ```
    id: "ray/start-ports",
    severity: Error,
    gate: Start,
    follows: "`ray start` of Ray 2.61",
    checks: [Kinds(KINDS, check)],
}

/// With their defaults. For 0, Ray picks a free port.
const COMPONENTS: [(&str, i64); 9] = [
    ("port", 6379),
    ("dashboard-port", 8265),
    ("dashboard-agent-listen-port", 52365),
    ("metrics-export-port", 8080),
    ("object-manager-port", 0),
    ("node-manager-port", 0),
    ("ray-client-server-port", 0),
    ("dashboard-agent-grpc-port", 0),
    ("runtime-env-agent-port", 0),
];
const UNPRIVILEGED: [&str; 4] =
    ["min-worker-port", "max-worker-port", "ray-client-server-port", "runtime-env-agent-port"];

#[derive(Clone, Copy)]
struct Port<'a> {
    option: &'static str,
    number: i64,
    written: Option<Node<'a>>,
}

/// Absent when the value is not a literal number.
fn port<'a>(group: RayGroup<'a>, (option, default): (&'static str, i64)) -> Option<Port<'a>> {
    let written = group.param(option).filter(|param| options::as_switch(option, param.text()) != Some(false));
    let number = written.map_or(Some(default), |param| param.text().parse().ok())?;
    Some(Port { option, number, written })
}

fn check(cx: &Context, report: &mut Reporter) {
    let moves_a_port = |group: &RayGroup| group.get("rayStartParams").entries().any(|p| p.key().ends_with("port"));
    for group in groups_with_params(cx).map(|(group, _)| group).filter(moves_a_port) {
        if let Some((node, problem, help)) = out_of_range(group).or_else(|| clash(group)) {
            report.at(node, format!("{problem}, so {}", start_failure(group))).help(help);
        }
    }
}

type Fault<'a> = (Node<'a>, String, &'static str);

fn out_of_range(group: RayGroup<'_>) -> Option<Fault<'_>> {
    let mut ports = UNPRIVILEGED.into_iter().filter_map(|option| port(group, (option, 0)));
    let Port { option, number, written } = ports.find(|port| !matches!(port.number, 0 | 1024..=65535))?;
    Some((written?, format!("`{option}` is {number}, outside 1024 to 65535"), "Choose a port in that range"))
}

fn clash(group: RayGroup<'_>) -> Option<Fault<'_>> {
    let components = COMPONENTS.into_iter().skip(usize::from(!group.is_head));
    let ports: Vec<_> = components.filter_map(|option| port(group, option)).filter(|port| port.number != 0).collect();
    let shared = ports.iter().filter(|port| port.written.is_some()).find_map(|port| {
        let other = ports.iter().find(|other| other.number == port.number && other.option != port.option)?;
        let problem = format!("`{}` is {}, which Ray also uses for `{}`", port.option, port.number, other.option);
        Some((port.written?, problem, "Give each a port of its own"))
    });
    shared.or_else(|| {
        let (min, max) = (port(group, ("min-worker-port", 10002))?, port(group, ("max-worker-port", 19999))?);
        let (range, bound) = (format!("{} to {}", min.number, max.number), max.written.or(min.written));
        if max.number != 0 && max.number <= min.number {
            let problem = format!("The worker ports run from {range}");
            return Some((bound?, problem, "Set `max-worker-port` above `min-worker-port`"));
        }
        if group.param("worker-port-list").is_some() {
            return None;
        }
        let inside = ports.iter().find(|port| (min.number..=max.number).contains(&port.number))?;
        let problem = format!("`{}` is {}, among the worker ports {range}", inside.option, inside.number);
        Some((inside.written.or(bound)?, problem, "Move the port, or the range of worker ports"))
    })
}
