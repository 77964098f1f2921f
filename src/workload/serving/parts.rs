//! Builds pods out of kinds that hold their parts among other fields.

use crate::document::{Arena, Lookup, Node};
use crate::schema::{POD_TEMPLATE, Shape};
use crate::workload::amend::Draft;

pub(super) const PROBES: [&str; 3] = ["startupProbe", "readinessProbe", "livenessProbe"];
const HANDLERS_WITH_PORT: [&str; 3] = ["httpGet", "tcpSocket", "grpc"];

/// Those of its fields that a pod's `spec` has.
pub(super) fn pod_fields<'a>(arena: Arena<'a>, holder: Node<'a>) -> Draft<'a> {
    fields_in(arena, holder, POD_TEMPLATE.child("spec"))
}

/// Those of its fields that a container has, under a name.
pub(super) fn container_fields<'a>(arena: Arena<'a>, holder: Node<'a>, name: &str) -> Draft<'a> {
    let shape = POD_TEMPLATE.child("spec").and_then(|spec| spec.child("containers")?.inner());
    fields_in(arena, holder, shape).set_text(&["name"], name)
}

fn fields_in<'a>(arena: Arena<'a>, holder: Node<'a>, shape: Option<&Shape>) -> Draft<'a> {
    let known = holder.entries().filter(|entry| shape.is_some_and(|shape| shape.child(entry.key()).is_some()));
    Draft::new(arena, arena.with_entries(holder, known.map(|entry| (entry.key(), entry))))
}

/// A map that an operator makes, from what is written at `origin`.
pub(super) fn blank<'a>(arena: Arena<'a>, origin: Node<'a>) -> Draft<'a> {
    Draft::new(arena, arena.map(origin, []))
}

pub(super) fn with_containers<'a>(pod: Draft<'a>, containers: Vec<Node<'a>>) -> Draft<'a> {
    let list = pod.node.get("containers").unwrap_or_else(|| pod.arena.list(pod.node, []));
    pod.set(&["containers"], pod.arena.with_items(list, containers))
}

/// A pod template, with the `labels` and `annotations` that stand on `holder`.
pub(super) fn template<'a>(pod: Draft<'a>, holder: Node<'a>) -> Node<'a> {
    let metadata = blank(pod.arena, pod.node).copy(Some(holder), &["labels", "annotations"]);
    pod.arena.map(pod.node, [("metadata", metadata.node), ("spec", pod.node)])
}

/// A probe with no port is sent to the container's own. One with no handler takes that of a default or a base.
pub(super) fn complete_probes(container: Draft<'_>) -> Draft<'_> {
    let port = container.node.get("ports").items().next().get("containerPort").int().filter(|&port| port > 0);
    PROBES.iter().fold(container, |container, &key| {
        let Some(probe) = container.node.get(key).filter(|probe| probe.is_map()) else { return container };
        match HANDLERS_WITH_PORT.iter().find_map(|handler| probe.get(handler)) {
            Some(handler) if handler.get("port").is_none_or(|port| port.int() == Some(0)) && handler.is_map() => {
                container.set(&[key, handler.key(), "port"], container.arena.int(handler, port.unwrap_or(8080)))
            }
            None if !probe.has("exec") => container.remove(key),
            _ => container,
        }
    })
}

/// Sets both the request and the limit.
pub(super) fn with_amount<'a>(container: Draft<'a>, resource: &'a str, amount: Node<'a>) -> Draft<'a> {
    container.set(&["resources", "requests", resource], amount).set(&["resources", "limits", resource], amount)
}

/// `--name=value` as a word of a command, which points at the value.
pub(super) fn option<'a>(arena: Arena<'a>, name: &str, value: Option<Node<'a>>) -> Option<Node<'a>> {
    Some(arena.string(value?, &format!("--{name}={}", value.int()?)))
}

pub(super) fn words<'a>(arena: Arena<'a>, origin: Node<'a>, words: &[&str]) -> Vec<Node<'a>> {
    words.iter().map(|word| arena.string(origin, word)).collect()
}
