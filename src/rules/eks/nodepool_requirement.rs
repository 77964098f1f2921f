use super::{NO_NODES, NODE_POOL, check_choice};
use crate::cluster::karpenter::{
    CAPACITY_TYPE_LABEL, CAPACITY_TYPES, NodeTemplate, OPERATORS, POOL_LABEL, Requirement,
};
use crate::cluster::labels::HOSTNAME;
use crate::diagnostic::words::{closest, count, quote};
use crate::document::Lookup;
use crate::rules::{Context, Reporter};

rule! {
    /// A requirement or a label of a Karpenter NodePool is not valid.
    ///
    /// `In` has at least one value, and no fewer than `minValues`. A comparison has one whole number. The host name and
    /// the keys under `karpenter.sh` are Karpenter's own, but for `capacity-type`, which is `on-demand`, `spot` or
    /// `reserved`. Under `karpenter.k8s.aws` there are only the keys that the AWS provider defines.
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

const AWS_DOMAIN: &str = "karpenter.k8s.aws";
const AWS_KEYS: &str = "capacity-reservation-id capacity-reservation-interruptible capacity-reservation-type \
    ec2nodeclass instance-accelerator-count instance-accelerator-manufacturer instance-accelerator-name \
    instance-capability-flex instance-category instance-cpu instance-cpu-manufacturer \
    instance-cpu-sustained-clock-speed-mhz instance-ebs-bandwidth instance-encryption-in-transit-supported \
    instance-family instance-generation instance-gpu-count instance-gpu-manufacturer instance-gpu-memory \
    instance-gpu-name instance-hypervisor instance-local-nvme instance-memory instance-network-bandwidth instance-size \
    instance-tenancy nitro-sandbox placement-group-id placement-group-partition";

fn check(cx: &Context, report: &mut Reporter) {
    let template = NodeTemplate::new(&cx.object);
    for label in template.labels.entries() {
        if let Some((message, help)) = key_fault(label.key(), &template) {
            report.at_key(label, message).help(help).warning_if(may_be_newer(label.key(), cx));
        }
    }
    for node in template.spec.get("requirements").items().filter(|node| node.is_map()) {
        let requirement = Requirement::new(node);
        if let Some((message, help)) = key_fault(requirement.key, &template) {
            report.at_field(node, "key", message).help(help).warning_if(may_be_newer(requirement.key, cx));
        }
        if !node.has("operator") {
            report
                .at_field(node, "operator", format!("The requirement has no `operator`, {NO_NODES}"))
                .help("Add `operator: In`, or another operator");
        }
        check_choice(report, node.get("operator"), &OPERATORS, NO_NODES);
        check_values(&requirement, template.aws_domain().is_some(), report);
    }
}

/// The webhook is asked only about what the cluster's own CRD has accepted.
fn may_be_newer(key: &str, cx: &Context) -> bool {
    cx.request.admission.is_some() && key.contains(AWS_DOMAIN)
}

fn key_fault(key: &str, template: &NodeTemplate) -> Option<(String, String)> {
    if let Some((domain, name)) = key.split_once('/').filter(|(domain, _)| domain.ends_with(AWS_DOMAIN))
        && template.aws_domain() == Some(AWS_DOMAIN)
        && (domain != AWS_DOMAIN || AWS_KEYS.split_whitespace().all(|known| known != name))
    {
        let help = match closest(name, AWS_KEYS.split_whitespace()) {
            Some(meant) => format!("Did you mean `{AWS_DOMAIN}/{meant}`?"),
            None => format!("Use a key such as `{AWS_DOMAIN}/instance-gpu-name`, or a prefix of your own"),
        };
        return Some((format!("The key {} is not one that the AWS provider defines, {NO_NODES}", quote(key)), help));
    }
    let is_of_karpenter = key.split_once('/').is_some_and(|(domain, _)| domain.ends_with("karpenter.sh"));
    let (problem, help) = match key {
        "" => ("is empty", "Set `key` to the label that the requirement is about"),
        HOSTNAME | POOL_LABEL => ("is for Karpenter to set", "Remove it"),
        _ if is_of_karpenter && key != CAPACITY_TYPE_LABEL => {
            ("lies in Karpenter's own domain", "Use `karpenter.sh/capacity-type`, or a prefix of your own")
        }
        _ => return None,
    };
    Some((format!("The key {} {problem}, {NO_NODES}", quote(key)), help.to_owned()))
}

fn check_values(requirement: &Requirement, is_on_aws: bool, report: &mut Reporter) {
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
        // Another cloud may have capacity types of its own.
        && is_on_aws
        && operator == "In"
        && !values.iter().any(|value| CAPACITY_TYPES.contains(value))
    {
        check_choice(report, node.get("values").items().next(), &CAPACITY_TYPES, NO_NODES);
    }
}
