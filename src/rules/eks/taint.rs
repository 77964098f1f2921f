use std::collections::BTreeSet;

use super::{CLUSTER_CONFIG, NO_NODES, NODE_POOL, REFUSED, check_choice, groups, refuse};
use crate::cluster::Effect;
use crate::cluster::eksctl::WrittenTaint;
use crate::cluster::karpenter::NodeTemplate;
use crate::diagnostic::words::quote;
use crate::document::{Lookup, Node};
use crate::kube::label::{check_key, check_value};
use crate::kube::name::Shape;
use crate::rules::{Context, Reporter};

rule! {
    /// A taint of a node group or a NodePool is not valid.
    ///
    /// Its key and value are spelt as a label's. Its effect is `NoSchedule`, `PreferNoSchedule` or `NoExecute`, and not
    /// `NO_SCHEDULE` as in the EKS API. A self-managed group may also write taints as a map, `key: "value:Effect"`.
    ///
    /// ```yaml fails
    /// apiVersion: eksctl.io/v1alpha5
    /// kind: ClusterConfig
    /// metadata: {name: ml, region: us-west-2}
    /// managedNodeGroups:
    /// - name: gpu
    ///   taints: [{key: nvidia.com/gpu, effect: NO_SCHEDULE}]
    /// ```
    /// ```yaml passes
    /// apiVersion: eksctl.io/v1alpha5
    /// kind: ClusterConfig
    /// metadata: {name: ml, region: us-west-2}
    /// managedNodeGroups:
    /// - name: gpu
    ///   taints: [{key: nvidia.com/gpu, effect: NoSchedule}]
    /// ```
    id: "eks/taint",
    severity: Error,
    gate: Operator,
    follows: "eksctl 0.230 and Karpenter 1",
    checks: [Kinds(CLUSTER_CONFIG, check_groups), Kinds(NODE_POOL, check_pool)],
}

fn check_groups(cx: &Context, report: &mut Reporter) {
    for group in groups(cx) {
        let unreadable = if group.is_managed { None } else { group.get("taints").and_then(misshapen) };
        match unreadable {
            Some(node) => {
                refuse(report, node, format_args!("A group's taints cannot be read with {} here", node.describe()))
                    .help("Write a list of `{key, value, effect}`, and put `true` and numbers in quotes");
            }
            None => group.taints().for_each(|taint| check_taint(taint, REFUSED, report)),
        }
    }
}

/// The schema leaves the taints of a self-managed group open, since they have two forms.
fn misshapen(taints: Node<'_>) -> Option<Node<'_>> {
    if !taints.is_map() && !taints.is_list() {
        return Some(taints);
    }
    let mut values = taints.items().flat_map(Lookup::entries).chain(taints.entries());
    taints
        .items()
        .find(|item| !item.is_map())
        .or_else(|| values.find(|value| value.str().is_none() && !value.is_null()))
}

fn check_pool(cx: &Context, report: &mut Reporter) {
    let (spec, mut seen) = (NodeTemplate::new(&cx.object).spec, BTreeSet::new());
    for taint in ["taints", "startupTaints"].into_iter().flat_map(|key| spec.get(key).items()).map(WrittenTaint::listed)
    {
        if seen.insert((taint.key, taint.effect)) {
            check_taint(taint, NO_NODES, report);
        } else {
            let message = format!("The taint {} stands twice with one effect, {NO_NODES}", quote(taint.key));
            report.at(taint.node, message).help("Keep it in one of `taints` and `startupTaints`, once");
        }
    }
}

fn check_taint(WrittenTaint { node, key, value, effect }: WrittenTaint, outcome: &str, report: &mut Reporter) {
    let mut fault_in = |field: &str, problem: String, help: &str| {
        let message = format!("{problem}, {outcome}");
        match (node.is_map(), field) {
            (true, _) => report.at_field(node, field, message),
            (false, "key") => report.at_key(node, message),
            (false, _) => report.at(node, message),
        }
        .help(help);
    };
    if let Err(fault) = check_key(key) {
        fault_in("key", format!("The taint key {} {fault}", quote(key)), fault.help());
    }
    if let Err(fault) = check_value(value) {
        fault_in("value", format!("The taint value {} {fault}", quote(value)), Shape::LabelWord.help());
    }
    match node.get("effect") {
        _ if Effect::parse(effect).is_some() => {}
        written @ Some(_) => check_choice(report, written, &Effect::ALL.map(Effect::name), outcome),
        None if node.is_map() => {
            let help = "Set `effect` to `NoSchedule`, `PreferNoSchedule` or `NoExecute`";
            fault_in("effect", format!("The taint {} has no effect", quote(key)), help);
        }
        None => {
            let help = "End it with `:NoSchedule`, `:PreferNoSchedule` or `:NoExecute`";
            fault_in("effect", format!("{} does not end in a taint's effect", node.describe()), help);
        }
    }
}
