use super::{NO_NODES, NODE_POOL, check_choice};
use crate::cluster::karpenter::{
    CAPACITY_TYPE_LABEL, CAPACITY_TYPES, NodeTemplate, OPERATORS, POOL_LABEL, Requirement,
};
use crate::cluster::labels::HOSTNAME;
use crate::diagnostic::words::{count, quote};
use crate::document::Lookup;
use crate::rules::{Context, Reporter};

rule! {
    /// A requirement or a label of a Karpenter NodePool is not valid.
    ///
    /// `In` has at least one value, and no fewer than `minValues`. A comparison has one whole number. The host name and
    /// the keys under `karpenter.sh` are Karpenter's own, but for `capacity-type`, which is `on-demand`, `spot` or
    /// `reserved`.
    ///
    /// ```yaml fails
    /// apiVersion: karpenter.sh/v1
    /// kind: NodePool
    /// metadata: {name: gpu}
    /// spec:
    ///   template:
    ///     spec:
    ///       nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
    ///       requirements:
    ///       - {key: karpenter.sh/capacity-type, operator: In, values: [ON_DEMAND]}
    /// ```
    /// ```yaml passes
    /// apiVersion: karpenter.sh/v1
    /// kind: NodePool
    /// metadata: {name: gpu}
    /// spec:
    ///   template:
    ///     spec:
    ///       nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
    ///       requirements:
    ///       - {key: karpenter.sh/capacity-type, operator: In, values: [on-demand]}
    /// ```
    id: "eks/nodepool-requirement",
    severity: Error,
    gate: Operator,
    follows: "Karpenter 1",
    checks: [Kinds(NODE_POOL, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let template = NodeTemplate::new(&cx.object);
    for label in template.labels.entries() {
        if let Some((message, help)) = key_fault(label.key()) {
            report.at_key(label, message).help(help);
        }
    }
    for node in template.spec.get("requirements").items().filter(|node| node.is_map()) {
        let requirement = Requirement::new(node);
        if let Some((message, help)) = key_fault(requirement.key) {
            report.at_field(node, "key", message).help(help);
        }
        if !node.has("operator") {
            report
                .at_field(node, "operator", format!("The requirement has no `operator`, {NO_NODES}"))
                .help("Add `operator: In`, or another operator");
        }
        check_choice(report, node.get("operator"), &OPERATORS, NO_NODES);
        check_values(&requirement, report);
    }
}

fn key_fault(key: &str) -> Option<(String, &'static str)> {
    let is_of_karpenter = key.split_once('/').is_some_and(|(domain, _)| domain.ends_with("karpenter.sh"));
    let (problem, help) = match key {
        "" => ("is empty", "Set `key` to the label that the requirement is about"),
        HOSTNAME | POOL_LABEL => ("is for Karpenter to set", "Remove it"),
        _ if is_of_karpenter && key != CAPACITY_TYPE_LABEL => {
            ("lies in Karpenter's own domain", "Use `karpenter.sh/capacity-type`, or a prefix of your own")
        }
        _ => return None,
    };
    Some((format!("The key {} {problem}, {NO_NODES}", quote(key)), help))
}

fn check_values(requirement: &Requirement, report: &mut Reporter) {
    let Requirement { node, key, operator, ref values } = *requirement;
    let mut fault = |field: &str, problem: String, help: &str| {
        report.at_field(node, field, format!("{problem}, {NO_NODES}")).help(help);
    };
    let least = node.get("minValues").int().unwrap_or(0);
    if operator == "In" && values.is_empty() {
        fault("values", "`In` has no values".to_owned(), "List the values to allow, or use `Exists`");
    } else if requirement.is_comparison() && requirement.bound().is_none() {
        fault("values", format!("`{operator}` does not have one whole number"), "Write one value, such as `[\"4\"]`");
    } else if operator == "In" && least > values.len() as i64 {
        let problem = format!("`minValues` is {least}, but `In` has {}", count(values.len() as u64, "value"));
        fault("minValues", problem, "Lower `minValues`, or list more values");
    } else if key == CAPACITY_TYPE_LABEL
        && operator == "In"
        && !values.iter().any(|value| CAPACITY_TYPES.contains(value))
    {
        check_choice(report, node.get("values").items().next(), &CAPACITY_TYPES, NO_NODES);
    }
}
