//! Which pods and claims a ResourceQuota counts: its `scopes` and its `scopeSelector`, all of which must hold.

use crate::document::{Lookup, Node};
use crate::kube::selector::requirement_holds;
use crate::kube::{Kind, Pod, QosClass};
use crate::rules::Context;
use crate::rules::k8s::terms;
use crate::workload::limit_range::InForce;

/// Each scope's name, with its requirement if it comes from the selector.
fn scopes(quota: InForce<'_>) -> impl Iterator<Item = (&str, Option<Node<'_>>)> {
    let spec = quota.root.get("spec");
    let selected = spec.at(&["scopeSelector", "matchExpressions"]).items();
    let selected = selected.map(|requirement| (requirement.get("scopeName").map_or("", Node::text), Some(requirement)));
    spec.get("scopes").items().map(|scope| (scope.text(), None)).chain(selected)
}

/// Any other object counts only in a quota that has no scope.
pub(super) fn counts_objects(quota: InForce) -> bool {
    scopes(quota).next().is_none()
}

pub(super) fn counts_pod<'a>(quota: InForce, pod: &Pod<'a>, cx: &Context<'a>) -> bool {
    let has_deadline = pod.get("activeDeadlineSeconds").is_some();
    let looks_abroad = |term: Node| term.has("namespaceSelector") || !term.get("namespaces").items().is_empty();
    scopes(quota).all(|(scope, requirement)| match scope {
        "Terminating" => has_deadline,
        "NotTerminating" => !has_deadline,
        "BestEffort" => pod.qos_class() == QosClass::BestEffort,
        "NotBestEffort" => pod.qos_class() != QosClass::BestEffort,
        "PriorityClass" => holds(requirement, priority_class(pod, cx)),
        "CrossNamespacePodAffinity" => terms::of_pods(pod).any(looks_abroad),
        _ => false,
    })
}

pub(super) fn counts_claim(quota: InForce, claim: Node) -> bool {
    let class = claim.at(&["spec", "volumeAttributesClassName"]).filled();
    scopes(quota).all(|(scope, requirement)| scope == "VolumeAttributesClass" && holds(requirement, class))
}

/// A scope in the plain list asks only that there is a class.
fn holds(requirement: Option<Node>, class: Option<&str>) -> bool {
    requirement.map_or(class.is_some(), |requirement| requirement_holds(requirement, class))
}

/// The pod's own, or else the cluster's default.
fn priority_class<'a>(pod: &Pod<'a>, cx: &Context<'a>) -> Option<&'a str> {
    pod.get("priorityClassName").filled().or_else(|| {
        let mut classes = cx.facts.all(Kind::PriorityClass, pod.template);
        classes.find(|class| class.root.get("globalDefault").is_true())?.root.at(&["metadata", "name"]).filled()
    })
}
