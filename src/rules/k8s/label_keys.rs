//! `matchLabelKeys` and `mismatchLabelKeys`, which add a pod's own labels to a term's selector.

use super::Server;
use super::seen::Seen;
use crate::document::{Lookup, Node};
use crate::kube::Kind;

/// For a selector into which the server merges each key that the pod has as a label, before it looks for repeats.
pub(super) fn check_merged<'a>(term: Node<'a>, pod_labels: &Seen<'a>, server: &mut Server) {
    let Some(mut uses) = uses_in_selector(term, server) else { return };
    let is_pod = server.cx.object.is(Kind::Pod);
    let is_merged_already = server.is_live_pod();
    let mut mismatched = Seen::default();
    for key in term.get("mismatchLabelKeys").items() {
        mismatched.add(key.text(), key);
    }
    for key in term.get("matchLabelKeys").items() {
        let name = key.text();
        if let Some(other) = mismatched.get(name) {
            server.refuse_repeat(other, key, "Among keys to match and to mismatch, the key");
        } else if let Some(second) = uses.again.get(name) {
            refuse_in_both(key, second, false, server);
        } else if pod_labels.get(name).is_some()
            && !is_merged_already
            && let Some(first) = uses.once.add(name, key)
        {
            // Whether a controller's pods get the merge depends on the release and its gates.
            refuse_in_both(key, first, !is_pod, &mut server.later("pods"));
        }
    }
}

/// For a selector that the server leaves as it is.
pub(super) fn check_unmerged(term: Node, server: &mut Server) {
    let Some(uses) = uses_in_selector(term, server) else { return };
    for key in term.get("matchLabelKeys").items() {
        if let Some(first) = uses.once.get(key.text()) {
            refuse_in_both(key, first, false, server);
        }
    }
}

/// The keys that a selector has at least once, and at least twice.
struct Uses<'a> {
    once: Seen<'a>,
    again: Seen<'a>,
}

/// `None` when the term lists no keys, or has no selector to add them to.
fn uses_in_selector<'a>(term: Node<'a>, server: &mut Server) -> Option<Uses<'a>> {
    let lists = || ["matchLabelKeys", "mismatchLabelKeys"].into_iter().filter(|key| !term.get(key).items().is_empty());
    lists().next()?;
    let Some(selector) = term.get("labelSelector") else {
        lists().for_each(|key| server.field(term, key).forbidden("without a `labelSelector`"));
        return None;
    };
    let mut uses = Uses { once: Seen::entries_of(selector.get("matchLabels")), again: Seen::default() };
    for key in selector.get("matchExpressions").items().filter_map(|expression| expression.get("key")) {
        if uses.once.add(key.text(), key).is_some() {
            uses.again.add(key.text(), key);
        }
    }
    Some(uses)
}

fn refuse_in_both(key: Node, in_selector: Node, is_in_doubt: bool, server: &mut Server) {
    server
        .refuse(key, format_args!("the key {} is in both `matchLabelKeys` and `labelSelector`", key.describe()))
        .related(in_selector, "in the selector")
        .warning_if(is_in_doubt)
        .help("Keep it in one of them");
}
