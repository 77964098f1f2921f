//! The terms of a pod's affinity, whether required or preferred.

use crate::document::{Lookup, Node};
use crate::kube::Pod;

pub(super) const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
pub(super) const PREFERRED: &str = "preferredDuringSchedulingIgnoredDuringExecution";

pub(in crate::rules) struct NodeTerm<'a> {
    pub node: Node<'a>,
    pub is_required: bool,
}

pub(in crate::rules) fn of_nodes<'a>(pod: &Pod<'a>) -> impl Iterator<Item = NodeTerm<'a>> + use<'a> {
    let affinity = pod.get("affinity").get("nodeAffinity");
    let required = affinity.at(&[REQUIRED, "nodeSelectorTerms"]).items();
    let preferred = affinity.get(PREFERRED).items().filter_map(|weighted| weighted.get("preference"));
    let term = |is_required| move |node| NodeTerm { node, is_required };
    required.map(term(true)).chain(preferred.map(term(false)))
}

/// Those of pod affinity and of pod anti-affinity.
pub(in crate::rules) fn of_pods<'a>(pod: &Pod<'a>) -> impl Iterator<Item = Node<'a>> + use<'a> {
    let towards_pods = |affinity: &Node| matches!(affinity.key(), "podAffinity" | "podAntiAffinity");
    pod.get("affinity").entries().filter(towards_pods).flat_map(|affinity| {
        let preferred = affinity.get(PREFERRED).items().filter_map(|weighted| weighted.get("podAffinityTerm"));
        affinity.get(REQUIRED).items().chain(preferred)
    })
}
