//! Kubernetes' strategic merge patch, as a user writes one for a pod.

use std::collections::BTreeMap;

use crate::document::{Arena, Lookup, Node};

const DIRECTIVE: &str = "$patch";

/// Maps merge by key, and a null removes its key. The lists that Kubernetes has a key for merge by that; the rest are
/// replaced.
pub(super) fn merge<'a>(arena: Arena<'a>, base: Node<'a>, patch: Node<'a>) -> Node<'a> {
    let directive = |node: Node<'a>| node.get(DIRECTIVE).str();
    let item_key = match patch.key() {
        _ if base.is_map() && patch.is_map() && directive(patch) != Some("replace") => None,
        _ if !base.is_list() || !patch.is_list() => return without_directives(arena, patch),
        _ if patch.items().any(|item| directive(item) == Some("replace")) => return without_directives(arena, patch),
        "containers" | "initContainers" | "sidecars" | "env" | "volumes" | "imagePullSecrets" | "resourceClaims"
        | "schedulingGates" => Some("name"),
        "volumeMounts" => Some("mountPath"),
        "ports" => Some("containerPort"),
        _ => return without_directives(arena, patch),
    };
    let identity = |node: Node<'a>| item_key.map_or(node.key(), |key| node.get(key).map_or("", Node::text));
    let mut all: Vec<_> = base.entries().chain(base.items()).map(|old| (old.key(), Some(old))).collect();
    let mut places: BTreeMap<_, _> = base.entries().chain(base.items()).map(identity).zip(0..).collect();
    for change in patch.entries().chain(patch.items()).filter(|change| !change.key().starts_with('$')) {
        let stays = !change.is_null() && directive(change) != Some("delete");
        match places.remove(identity(change)).and_then(|place: usize| all.get_mut(place)) {
            Some((_, old)) => *old = old.filter(|_| stays).map(|old| merge(arena, old, change)),
            None => all.push((change.key(), stays.then(|| without_directives(arena, change)))),
        }
    }
    let kept = all.into_iter().filter_map(|(key, node)| Some((key, node?)));
    if base.is_map() { arena.with_entries(base, kept) } else { arena.with_items(base, kept.map(|(_, item)| item)) }
}

fn without_directives<'a>(arena: Arena<'a>, node: Node<'a>) -> Node<'a> {
    match node {
        _ if node.has(DIRECTIVE) => arena.without(node, DIRECTIVE),
        _ if node.is_list() => arena.with_items(node, node.items().filter(|item| !item.has(DIRECTIVE))),
        _ => node,
    }
}
