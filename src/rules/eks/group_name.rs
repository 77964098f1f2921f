use std::collections::BTreeMap;

use super::{CLUSTER_CONFIG, REFUSED, foreign_character, groups, refuse};
use crate::document::{Lookup, Node};
use crate::kube::label::check_value;
use crate::rules::{Context, Reporter};

rule! {
    /// A node group has no name, a name that another has, or one that eksctl cannot use.
    ///
    /// Names are unique across `managedNodeGroups` and `nodeGroups`, and have only letters, digits and `-`. A managed
    /// group's name becomes a label's value, and so has at most 63 characters.
    ///
    /// ```yaml fails
    /// apiVersion: eksctl.io/v1alpha5
    /// kind: ClusterConfig
    /// metadata: {name: ml, region: us-west-2}
    /// managedNodeGroups:
    /// - name: gpu
    /// nodeGroups:
    /// - name: gpu
    /// ```
    /// ```yaml passes
    /// apiVersion: eksctl.io/v1alpha5
    /// kind: ClusterConfig
    /// metadata: {name: ml, region: us-west-2}
    /// managedNodeGroups:
    /// - name: system
    /// nodeGroups:
    /// - name: gpu
    /// ```
    id: "eks/group-name",
    severity: Error,
    gate: Operator,
    follows: "eksctl 0.230",
    checks: [Kinds(CLUSTER_CONFIG, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let mut seen = BTreeMap::new();
    for group in groups(cx) {
        let Some(name) = group.get("name").filter(|name| !name.text().is_empty()) else {
            report
                .at_field(group.node, "name", format!("The node group has no name, {REFUSED}"))
                .help("Set its `name`");
            continue;
        };
        match seen.insert(group.name(), name) {
            Some(earlier) => {
                refuse(report, name, format_args!("Two node groups are named {}", name.describe()))
                    .help("Give each group a name of its own")
                    .related(earlier, "the other");
            }
            None => check_spelling(name, group.is_managed, report),
        }
    }
}

fn check_spelling(name: Node, is_managed: bool, report: &mut Reporter) {
    const HELP: &str = "Use up to 63 letters, digits and `-`, with a letter or digit at both ends";
    let subject = || format!("The group name {}", name.describe());
    match (check_value(name.text()), foreign_character(name.text())) {
        (Err(fault), _) if is_managed => refuse(report, name, format_args!("{} {fault}", subject())).help(HELP),
        (_, Some(character)) if !is_managed => {
            refuse(report, name, format_args!("{} has {character}", subject())).help(HELP)
        }
        (_, Some(character)) => {
            let message = format!("{} has {character}, so `eksctl create nodegroup` refuses it", subject());
            report.at(name, message).help(HELP).warning()
        }
        (Err(fault), None) => {
            let message = format!("{} {fault}, so its nodes may fail to join with it as a label", subject());
            report.at(name, message).help(HELP).warning()
        }
        (Ok(()), None) => return,
    };
}
