use std::collections::BTreeSet;

use super::{flavors, name_of, since};
use crate::diagnostic::GateId;
use crate::document::{Lookup, Node};
use crate::kube::{Kind, Quantity};
use crate::rules::k8s::server::Server;
use crate::rules::{Context, Reporter};

rule! {
    /// Settings of a Kueue queue do not go together.
    ///
    /// `borrowWithinCohort` needs `reclaimWithinCohort`, a flavor `preference` needs both choices to be
    /// `TryNextFlavor`, and `onFlavors` may name only the queue's own flavors. A weight is not negative.
    ///
    /// ```yaml fails
    /// {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: all}, spec: {fairSharing: {weight: -1}}}
    /// ```
    /// ```yaml passes
    /// {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: all}, spec: {fairSharing: {weight: 2}}}
    /// ```
    id: "kueue/queue-setting",
    severity: Error,
    gate: Operator,
    follows: "the CRDs and the webhook of Kueue 0.19",
    checks: [Kinds(&[Kind::ClusterQueue, Kind::Cohort], check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let (spec, mut server) = (cx.object.spec(), Server::of_object(cx, report));
    let server = &mut server.with_outcome(GateId::Operator, "Kueue refuses it");
    if let Some(weight) = spec.at(&["fairSharing", "weight"])
        && Quantity::from_node(weight).is_some_and(|it| it.is_negative() || Some(it) == Quantity::parse("1n"))
    {
        server
            .refuse(weight, format_args!("the weight is {}", weight.describe()))
            .help("Use 0, or more than a billionth");
    }
    let preemption = spec.get("preemption");
    if let Some(policy) = preemption.at(&["borrowWithinCohort", "policy"]).filter(|it| it.text() != "Never")
        && preemption.get("reclaimWithinCohort").is_none_or(|it| it.text() == "Never")
    {
        server
            .refuse(policy, "the queue may preempt in order to borrow, though its `reclaimWithinCohort` is `Never`")
            .help("Set `reclaimWithinCohort` to `LowerPriority` or `Any`");
    }
    let fungibility = spec.get("flavorFungibility");
    let tries_next = |key, default| fungibility.get(key).str().map_or(default, |it| it == "TryNextFlavor");
    if !(tries_next("whenCanBorrow", false) && tries_next("whenCanPreempt", true)) {
        server
            .field(fungibility, "preference")
            .forbidden("unless `whenCanBorrow` and `whenCanPreempt` are `TryNextFlavor`");
    }
    let own: BTreeSet<_> = flavors(cx.object.root).map(name_of).collect();
    let checks = spec.at(&["admissionChecksStrategy", "admissionChecks"]).filter(|_| since(18).holds(cx)).items();
    for flavor in checks.flat_map(|check| check.get("onFlavors").items()).filter(|it| !own.contains(it.text())) {
        server
            .refuse(flavor, format_args!("the queue has no flavor {}", flavor.describe()))
            .help("Name a flavor of its `resourceGroups`");
    }
    spec.at(&["namespaceSelector", "matchExpressions"]).items().for_each(|it| check_requirement(it, server));
}

fn check_requirement(requirement: Node, server: &mut Server) {
    let operator =
        server.field(requirement, "operator").one_of(&["In", "NotIn", "Exists", "DoesNotExist"]).valid().str();
    let Some(operator) = operator else { return };
    if operator.ends_with("In") == requirement.get("values").items().is_empty() {
        server
            .refuse_field(requirement, "values", format_args!("the values do not suit the operator `{operator}`"))
            .help("List values for `In` and `NotIn`, and none for `Exists` and `DoesNotExist`");
    }
}
