//! Kubernetes' strategic merge patch for a pod: how its parts pair up, and a patch as a user writes one.

use std::collections::BTreeMap;

use crate::document::{Arena, Lookup, Node};

const DIRECTIVE: &str = "$patch";

/// The field by which the items of this list pair up. Any other list is replaced whole.
pub(super) fn merge_key(list: &str) -> Option<&'static str> {
    match list {
        "containers" | "initContainers" | "sidecars" | "env" | "volumes" | "imagePullSecrets" | "resourceClaims"
        | "schedulingGates" => Some("name"),
        "volumeMounts" => Some("mountPath"),
        "ports" => Some("containerPort"),
        _ => None,
    }
}

/// Pairs the entries of two maps, or by `item_key` the items of two lists. `combine` gets each change with its partner,
/// and gives what stands there afterwards. The result stands at `place`.
pub(super) fn pair_up<'a>(
    arena: Arena<'a>,
    place: Node<'a>,
    base: Node<'a>,
    patch: Node<'a>,
    item_key: Option<&str>,
    combine: &dyn Fn(Option<Node<'a>>, Node<'a>) -> Option<Node<'a>>,
) -> Node<'a> {
    let children = |node: Node<'a>| node.entries().chain(node.items());
    let identity = |node: Node<'a>| item_key.map_or(node.key(), |key| node.get(key).map_or("", Node::text));
    let mut all: Vec<_> = children(base).map(|old| (old.key(), Some(old))).collect();
    // Each partner is taken once, so that a name that repeats costs nothing more.
    let mut indexes: BTreeMap<_, usize> = children(base).map(identity).zip(0..).collect();
    for change in children(patch) {
        match indexes.remove(identity(change)).and_then(|index| all.get_mut(index)) {
            Some((_, old)) => *old = combine(*old, change),
            None => all.push((change.key(), combine(None, change))),
        }
    }
    let kept = all.into_iter().filter_map(|(key, node)| Some((key, node?)));
    if base.is_map() { arena.with_entries(place, kept) } else { arena.with_items(place, kept.map(|(_, item)| item)) }
}

/// A null removes its key, and `$patch` deletes or replaces.
pub(super) fn merge<'a>(arena: Arena<'a>, base: Node<'a>, patch: Node<'a>) -> Node<'a> {
    let says = |node: Node<'a>, directive| node.get(DIRECTIVE).str() == Some(directive);
    let item_key = merge_key(patch.key()).filter(|_| base.is_list() && patch.is_list());
    let pairs_up = item_key.is_some() || base.is_map() && patch.is_map();
    if !pairs_up || says(patch, "replace") || patch.items().any(|item| says(item, "replace")) {
        return without_directives(arena, patch);
    }
    pair_up(arena, base, base, patch, item_key, &|old, change| match old {
        _ if change.key().starts_with('$') => old,
        _ if change.is_null() || says(change, "delete") => None,
        Some(old) => Some(merge(arena, old, change)),
        None => Some(without_directives(arena, change)),
    })
}

fn without_directives<'a>(arena: Arena<'a>, node: Node<'a>) -> Node<'a> {
    match node {
        _ if node.has(DIRECTIVE) => arena.without(node, DIRECTIVE),
        _ if node.is_list() => arena.with_items(node, node.items().filter(|item| !item.has(DIRECTIVE))),
        _ => node,
    }
}
