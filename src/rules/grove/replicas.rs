use super::{KINDS, webhook};
use crate::document::{Lookup, Node};
use crate::rules::k8s::server::Server;
use crate::rules::{Context, Reporter};
use crate::workload::grove::scaling_groups;

rule! {
    /// The counts of a clique or a scaling group do not go together.
    ///
    /// `minAvailable` is from 1 to `replicas`, and an autoscaler's `maxReplicas` is not below `replicas`. A clique in a
    /// scaling group is scaled only with that group.
    ///
    /// ```yaml fails PodCliqueSet
    /// template: {cliques: {1: {spec: {minAvailable: 2}}}}
    /// ```
    /// ```yaml passes PodCliqueSet
    /// template: {cliques: {1: {spec: {replicas: 3, minAvailable: 2}}}}
    /// ```
    id: "grove/replicas",
    severity: Error,
    gate: Operator,
    follows: "Grove 0.1",
    checks: [Kinds(KINDS, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let (server, set) = (&mut webhook(cx, report), cx.object.spec().get("template"));
    server.field(cx.object.spec(), "replicas").not_negative();
    let grouped = scaling_groups(set);
    for clique in set.get("cliques").items() {
        let spec = clique.get("spec");
        let replicas = check_counts(spec, 0, server);
        if clique.get("name").str().is_some_and(|name| grouped.contains_key(name)) {
            server.field(spec, "autoScalingConfig").forbidden("for a clique in a scaling group");
        } else if spec.at(&["autoScalingConfig", "maxReplicas"]).int().is_some_and(|most| most < replicas) {
            let fault = format_args!("is below `replicas`, {replicas}");
            server.field(spec.get("autoScalingConfig"), "maxReplicas").fail(&fault, "Raise it, or lower `replicas`");
        }
    }
    for group in set.get("podCliqueScalingGroups").items() {
        check_counts(Some(group), 1, server);
        let least = group.get("minAvailable").int().unwrap_or(1);
        if group.at(&["scaleConfig", "minReplicas"]).int().is_some_and(|min| min < least) {
            let fault = format_args!("is below `minAvailable`, {least}");
            server.field(group.get("scaleConfig"), "minReplicas").fail(&fault, "Raise it, or lower `minAvailable`");
        }
    }
}

/// Gives the replicas. A clique's 0 becomes 1.
fn check_counts(holder: Option<Node>, least: i64, server: &mut Server) -> i64 {
    let replicas = server.field(holder, "replicas").within(least..=i64::MAX).valid().int().unwrap_or(1).max(1);
    let mut available = server.field(holder, "minAvailable");
    if available.within(1..=i64::MAX).valid().int() > Some(replicas) {
        available.fail(&format_args!("is above `replicas`, {replicas}"), "Lower it, or raise `replicas`");
    }
    replicas
}
