use std::collections::BTreeSet;

use super::wording::{has_readable_names, refuse};
use crate::diagnostic::words::{or_list, quote};
use crate::document::{Lookup, Node};
use crate::kube::name::Shape;
use crate::rules::{Context, Reporter};
use crate::workload::ray::{KINDS, RayCluster, RayGroup};

rule! {
    /// A Ray cluster's `networkPolicy` does not agree with its mode or its groups.
    ///
    /// Rules are exceptions to what the mode denies, so there can be none for a direction that it leaves open. Each
    /// entry of `workerGroups` names a group, and every group's name must then be in lower case, with no dot.
    ///
    /// ```yaml config
    /// featureGates: {kuberay: {RayClusterNetworkPolicy: true}}
    /// ```
    /// ```yaml fails RayCluster
    /// networkPolicy: {mode: DenyAllEgress, head: {ingressRules: [{ports: [{port: 8265}]}]}}
    /// ```
    /// ```yaml passes RayCluster
    /// networkPolicy: {mode: DenyAll, head: {ingressRules: [{ports: [{port: 8265}]}]}}
    /// ```
    id: "ray/network-policy",
    severity: Error,
    gate: Operator,
    follows: "KubeRay 1.7",
    checks: [Kinds(KINDS, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let Some(cluster) = RayCluster::of(cx.object) else { return };
    let Some(policy) = cluster.get("networkPolicy").filter(|policy| policy.is_map()) else { return };
    check_directions(policy, cx, report);

    for name in cluster.workers().filter_map(|group| group.get("groupName")) {
        if let Some(Err(fault)) = name.str().map(|name| Shape::DnsLabel.check(name)) {
            let problem = format!("The group name {} {fault}, which a NetworkPolicy's may not", name.describe());
            refuse(name, &problem, cx, report).help(Shape::DnsLabel.help());
        }
    }
    let listed = cluster.get("workerGroupSpecs");
    if !has_readable_names(listed, "groupName") || !listed.items().all(|group| group.has("groupName")) {
        return;
    }
    let groups: BTreeSet<_> = cluster.workers().map(RayGroup::name).collect();
    let help = std::cell::LazyCell::new(|| match groups.is_empty() {
        true => "Remove the entry".to_owned(),
        false => format!("Name {}", or_list(groups.iter().map(|name| quote(name)))),
    });
    for name in policy.get("workerGroups").items().filter_map(|entry| entry.get("groupName")) {
        if name.str().is_some_and(|name| !groups.contains(name)) {
            refuse(name, &format!("No worker group is named {}", name.describe()), cx, report).help(&*help);
        }
    }
}

fn check_directions(policy: Node, cx: &Context, report: &mut Reporter) {
    let (mode, needless) = match policy.get("mode").str() {
        Some(mode @ "DenyAllEgress") => (mode, "ingressRules"),
        Some(mode @ "DenyAllIngress") => (mode, "egressRules"),
        _ => return,
    };
    let holders = policy.get("head").into_iter().chain(policy.get("worker")).chain(policy.get("workerGroups").items());
    for rules in holders.filter_map(|holder| holder.get(needless)).filter(|rules| !rules.items().is_empty()) {
        refuse(rules, &format!("There are `{needless}`, but `{mode}` leaves that direction open"), cx, report)
            .help("Set `mode: DenyAll`, or remove the rules");
    }
}
