//! Kubernetes' strategic merge, for the parts of a pod.

use std::collections::BTreeMap;

use crate::document::{Arena, Children, Lookup, Node};

/// `patch` laid over `base`. The result stands where the patch does, so that a finding on it lands there.
pub(super) fn overlay<'a>(arena: Arena<'a>, base: Option<Node<'a>>, patch: Node<'a>) -> Node<'a> {
    let Some(base) = base else { return patch };
    if is_empty(patch) {
        return base;
    }
    if base.is_map() && patch.is_map() {
        let entries = pair_up(arena, base.entries(), patch.entries(), &Node::key, true);
        return arena.with_entries(patch, entries.into_iter().map(|entry| (entry.key(), entry)));
    }
    let (identity, is_merged) = match patch.key() {
        _ if !base.is_list() || !patch.is_list() => return patch,
        "containers" | "initContainers" => ("name", true),
        "env" | "volumes" | "imagePullSecrets" | "resourceClaims" => ("name", false),
        "volumeMounts" => ("mountPath", true),
        "ports" => ("containerPort", true),
        _ => return patch,
    };
    let identity = |item: Node<'a>| item.get(identity).map_or("", Node::text);
    arena.with_items(patch, pair_up(arena, base.items(), patch.items(), &identity, is_merged))
}

/// As `overlay`, but a list is replaced whole.
pub(super) fn overlay_maps<'a>(arena: Arena<'a>, base: Node<'a>, patch: Node<'a>) -> Node<'a> {
    if !base.is_map() || !patch.is_map() {
        return if is_empty(patch) { base } else { patch };
    }
    let mut kept: BTreeMap<_, _> = base.entries().map(|entry| (entry.key(), entry)).collect();
    let merge = |new: Node<'a>| (new.key(), kept.remove(new.key()).map_or(new, |old| overlay_maps(arena, old, new)));
    let changed: Vec<_> = patch.entries().map(merge).collect();
    arena.with_entries(patch, changed.into_iter().chain(kept))
}

/// Go leaves empty fields out of the patch that it writes.
fn is_empty(patch: Node<'_>) -> bool {
    patch.is_null() || patch.str() == Some("") || patch.is_list() && patch.items().is_empty()
}

/// Each change is merged with the child of the same identity, or takes its place, or else is added.
fn pair_up<'a>(
    arena: Arena<'a>,
    base: Children<'a>,
    changes: Children<'a>,
    identity: &dyn Fn(Node<'a>) -> &'a str,
    is_merged: bool,
) -> Vec<Node<'a>> {
    let mut all: Vec<_> = base.collect();
    let mut places: BTreeMap<_, _> = all.iter().enumerate().map(|(place, &old)| (identity(old), place)).collect();
    for change in changes {
        match places.remove(identity(change)).and_then(|place| all.get_mut(place)) {
            Some(old) => *old = overlay(arena, is_merged.then_some(*old), change),
            None => all.push(change),
        }
    }
    all
}
