//! The strategic merge that an operator makes of two Go structs.

use crate::document::{Arena, Lookup, Node};
use crate::workload::strategic::{merge_key, pair_up};

/// `patch` laid over `base`. The result stands where the patch does, so that a finding on it lands there.
pub(super) fn overlay<'a>(arena: Arena<'a>, base: Option<Node<'a>>, patch: Node<'a>) -> Node<'a> {
    let Some(base) = base else { return patch };
    if is_empty(patch) {
        return base;
    }
    let item_key = merge_key(patch.key()).filter(|_| base.is_list() && patch.is_list());
    if item_key.is_none() && !(base.is_map() && patch.is_map()) {
        return patch;
    }
    // Each of these has one source, so a mix of two would be refused.
    let replaces_items = item_key.is_some() && matches!(patch.key(), "env" | "volumes" | "resourceClaims");
    let combine = |old: Option<Node<'a>>, change| Some(overlay(arena, old.filter(|_| !replaces_items), change));
    pair_up(arena, patch, base, patch, item_key, &combine)
}

/// As `overlay`, but a list is replaced whole.
pub(super) fn overlay_maps<'a>(arena: Arena<'a>, base: Node<'a>, patch: Node<'a>) -> Node<'a> {
    if !base.is_map() || !patch.is_map() {
        return if is_empty(patch) { base } else { patch };
    }
    pair_up(arena, patch, base, patch, None, &|old, new| Some(old.map_or(new, |old| overlay_maps(arena, old, new))))
}

/// Go leaves empty fields out of the patch that it writes.
fn is_empty(patch: Node<'_>) -> bool {
    patch.is_null() || patch.str() == Some("") || patch.is_list() && patch.items().is_empty()
}
