use super::{NO_NODES, NODE_POOL};
use crate::catalog::{self, Machine, Provider};
use crate::cluster::Label;
use crate::cluster::karpenter::{NodeTemplate, capacity};
use crate::diagnostic::words::quote;
use crate::document::Lookup;
use crate::kube::{Quantity, resource};
use crate::rules::{Context, Reporter};

rule! {
    /// No machine meets all of a Karpenter NodePool's requirements, or none is within its limits.
    ///
    /// Limits cap the summed capacity of the pool's nodes, so one below the smallest machine allows no node at all. This
    /// is a warning, since AWS may have a type that the catalog lacks. A limit of 0 is taken as meant.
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
    ///       - {key: karpenter.k8s.aws/instance-family, operator: In, values: [g5]}
    ///       - {key: kubernetes.io/arch, operator: In, values: [arm64]}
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
    ///       - {key: karpenter.k8s.aws/instance-family, operator: In, values: [g5g]}
    ///       - {key: kubernetes.io/arch, operator: In, values: [arm64]}
    /// ```
    id: "eks/nodepool-empty",
    severity: Warning,
    gate: Placement,
    follows: "Karpenter 1",
    checks: [Kinds(NODE_POOL, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let template = NodeTemplate::new(&cx.object);
    if template.aws_domain().is_none() || template.has_unknown_machines() {
        return;
    }
    let mut machines: Vec<_> = catalog::of_provider(Provider::Aws).collect();
    for (index, requirement) in template.requirements.iter().enumerate() {
        machines.retain(|machine| requirement.may_allow(machine));
        let is_last_on_key = template.requirements.iter().skip(index + 1).all(|later| later.key != requirement.key);
        if machines.is_empty() || (is_last_on_key && template.label(requirement.key) == Label::OneOf(Vec::new())) {
            let others = if index == 0 { "" } else { " together with those before it" };
            let message =
                format!("No known machine meets the requirement on {}{others}, {NO_NODES}", quote(requirement.key));
            report
                .at(requirement.node, message)
                .help("Loosen a requirement; `willrun machines` shows what each type has");
            return;
        }
    }
    check_limits(cx, &machines, report);
}

fn check_limits(cx: &Context, machines: &[Machine], report: &mut Reporter) {
    for limit in cx.object.spec().get("limits").entries() {
        let Some(most) = Quantity::from_node(limit).filter(|most| most.is_positive()) else { continue };
        // `None` is the least, so one machine of unknown size leaves nothing to say.
        let smallest = machines.iter().map(|machine| (capacity(machine, limit.key()), machine.name)).min();
        if let Some((Some(least), name)) = smallest.filter(|&(least, _)| least > Some(most)) {
            let least = resource::show(limit.key(), least);
            let message = format!(
                "The limit of {} is {}, but even {name} has {least}, {NO_NODES}",
                quote(limit.key()),
                limit.text()
            );
            report.at(limit, message).help(format!("Raise it to {least} or more for each node that the pool may have"));
        }
    }
}
