use std::collections::BTreeMap;

use super::{name_of, parent_of, resource_groups};
use crate::diagnostic::GateId;
use crate::diagnostic::words::{and_list, quote};
use crate::document::{Lookup, Node};
use crate::kube::{Kind, Quantity};
use crate::rules::k8s::server::Server;
use crate::rules::{Context, Reporter};

rule! {
    /// The `resourceGroups` of a ClusterQueue or a Cohort are not valid.
    ///
    /// Each flavor lists exactly the group's `coveredResources`, in that order. No resource or flavor is in two groups.
    /// Borrowing and lending limits need a cohort above, and a queue cannot lend more than it has.
    ///
    /// ```yaml fails
    /// {apiVersion: kueue.x-k8s.io/v1beta2, kind: Cohort, metadata: {name: labs}, spec: {resourceGroups: [
    ///   {coveredResources: [cpu, memory], flavors: [{name: spot, resources: [{name: cpu, nominalQuota: 8}]}]}]}}
    /// ```
    /// ```yaml passes
    /// {apiVersion: kueue.x-k8s.io/v1beta2, kind: Cohort, metadata: {name: labs}, spec: {resourceGroups: [
    ///   {coveredResources: [cpu], flavors: [{name: spot, resources: [{name: cpu, nominalQuota: 8}]}]}]}}
    /// ```
    id: "kueue/resource-group",
    severity: Error,
    gate: Operator,
    follows: "the CRDs and the webhook of Kueue 0.19",
    checks: [Kinds(&[Kind::ClusterQueue, Kind::Cohort], check)],
}

const MOST_IN_A_QUEUE: usize = 256;
const MOST_QUOTAS_IN_A_GROUP: usize = 512;

fn check(cx: &Context, report: &mut Reporter) {
    let mut server = Server::of_object(cx, report);
    let server = &mut server.with_outcome(GateId::Operator, "Kueue refuses it");
    let (mut resources, mut flavors) = (BTreeMap::new(), BTreeMap::new());
    for group in resource_groups(cx.object.root) {
        for resource in group.get("coveredResources").items() {
            server.value(resource).qualified_name();
            if let Some(first) = resources.insert(resource.text(), resource) {
                server.refuse_repeat(resource, first, "the resource");
            }
        }
        for flavor in group.get("flavors").items() {
            if let Some(name) = flavor.get("name")
                && let Some(first) = flavors.insert(name.text(), name)
            {
                server.refuse_repeat(name, first, "the flavor");
            }
            check_order(flavor, group, server);
            flavor.get("resources").items().for_each(|quota| check_quota(quota, cx, server));
        }
        let quotas: usize = group.get("flavors").items().map(|flavor| flavor.get("resources").items().len()).sum();
        if quotas > MOST_QUOTAS_IN_A_GROUP && cx.object.is(Kind::ClusterQueue) {
            server
                .refuse(group, format_args!("the group has {quotas} quotas, and {MOST_QUOTAS_IN_A_GROUP} is the most"))
                .help("Split the group");
        }
    }
    let (Some(Kind::ClusterQueue), Some(groups)) = (cx.object.kind, cx.object.spec().get("resourceGroups")) else {
        return;
    };
    for (count, noun) in [(resources.len(), "resources"), (flavors.len(), "flavors")] {
        if count > MOST_IN_A_QUEUE {
            server
                .refuse(groups, format_args!("the queue has {count} {noun}, and {MOST_IN_A_QUEUE} is the most"))
                .help("Split the queue");
        }
    }
}

fn check_order(flavor: Node, group: Node, server: &mut Server) {
    let (covered, Some(list)) = (group.get("coveredResources").items(), flavor.get("resources")) else { return };
    let misplaced = list.items().zip(covered.clone()).find(|&(quota, wanted)| name_of(quota) != wanted.text());
    let name = quote(name_of(flavor));
    let finding = if list.items().len() != covered.len() && !covered.is_empty() {
        let (listed, wanted) = (list.items().len(), covered.len());
        server.refuse(list, format_args!("the group covers {wanted} resources, but flavor {name} lists {listed}"))
    } else if let Some((quota, wanted)) = misplaced {
        let fault = format_args!(
            "the flavor {name} lists {} where `coveredResources` has {}",
            quote(name_of(quota)),
            wanted.describe()
        );
        server.refuse_field(quota, "name", fault)
    } else {
        return;
    };
    finding.help(format!("List {}, in this order", and_list(covered.map(Node::describe))));
}

fn check_quota(quota: Node, cx: &Context, server: &mut Server) {
    let is_queue = cx.object.is(Kind::ClusterQueue);
    let nominal = quota.get("nominalQuota").and_then(Quantity::from_node).filter(|it| !it.is_negative());
    for key in ["nominalQuota", "borrowingLimit", "lendingLimit"] {
        let Some((node, amount)) = quota.get(key).and_then(|node| Some((node, Quantity::from_node(node)?))) else {
            continue;
        };
        if amount.is_negative() {
            server
                .refuse(node, format_args!("`{key}` is {}, which is negative", node.describe()))
                .help("Use 0 or more");
        } else if key != "nominalQuota" && parent_of(cx.object.root).is_none() {
            let field = match (is_queue, cx.object.version) {
                (false, _) => "parentName",
                (true, "v1beta1") => "cohort",
                (true, _) => "cohortName",
            };
            server
                .refuse_key(node, format_args!("`{key}` is set with no cohort above"))
                .help(format!("Remove it, or set `spec.{field}`"));
        } else if key == "lendingLimit" && is_queue && nominal.is_some_and(|nominal| amount > nominal) {
            server
                .refuse(node, format_args!("the `lendingLimit` of {} is above the `nominalQuota`", node.describe()))
                .help("Lend no more than the quota");
        }
    }
}
