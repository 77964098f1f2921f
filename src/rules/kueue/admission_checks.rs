//! Admission checks that leave a ClusterQueue inactive.

use super::{flavors, name_of};
use crate::document::{Lookup, Node};
use crate::rules::Context;
use crate::workload::queue::{MULTIKUEUE, PROVISIONING, admission_checks, controller_of};

/// What is wrong, to follow the queue's name, and how to fix that.
pub(super) fn clash<'a>(queue: Node<'a>, cx: &Context<'a>) -> Option<(&'static str, &'static str)> {
    let run_by = |controller| {
        admission_checks(queue).filter(move |(name, _)| controller_of(name, queue, cx.facts) == Some(controller))
    };
    let (first, on_flavors) = run_by(MULTIKUEUE).next()?;
    let is_left_out = |flavor| on_flavors.items().all(|name| name.text() != name_of(flavor));
    if run_by(MULTIKUEUE).any(|(name, _)| name != first) {
        Some(("has two MultiKueue checks", "Have one of them removed"))
    } else if run_by(PROVISIONING).next().is_some() {
        Some((
            "has both a MultiKueue check and a provisioning check",
            "Have the provisioning check moved to the workers",
        ))
    } else if !on_flavors.items().is_empty() && flavors(queue).any(is_left_out) {
        Some(("has a MultiKueue check on only some of its flavors", "Have the check's `onFlavors` removed"))
    } else {
        None
    }
}
