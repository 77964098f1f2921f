use super::{CLUSTER_CONFIG, REFUSED, check_exclusive, groups, refuse, stated};
use crate::document::Lookup;
use crate::document::edit::Value;
use crate::rules::{Context, Reporter};

rule! {
    /// The cluster or a node group is placed in a way that eksctl refuses.
    ///
    /// A cluster has two zones or more. A group names its zones or its subnets, not both, and a `placement` names its
    /// group. In a private cluster every group has `privateNetworking`.
    ///
    /// ```yaml fails
    /// apiVersion: eksctl.io/v1alpha5
    /// kind: ClusterConfig
    /// metadata: {name: ml, region: us-west-2}
    /// availabilityZones: [us-west-2a]
    /// ```
    /// ```yaml passes
    /// apiVersion: eksctl.io/v1alpha5
    /// kind: ClusterConfig
    /// metadata: {name: ml, region: us-west-2}
    /// availabilityZones: [us-west-2a, us-west-2b]
    /// ```
    id: "eks/zones",
    severity: Error,
    gate: Operator,
    follows: "eksctl 0.230",
    checks: [Kinds(CLUSTER_CONFIG, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let config = cx.object.root;
    if let Some(zones) = config.get("availabilityZones").filter(|zones| zones.items().len() == 1) {
        refuse(report, zones, "The cluster has 1 zone, and its control plane needs 2")
            .help("List two or more; a node group's own `availabilityZones` can keep it to one");
    }
    let private = config.at(&["privateCluster", "enabled"]).filter(|enabled| enabled.is_true());
    for group in groups(cx) {
        for other in ["subnets", "localZones"] {
            check_exclusive(report, stated(group, "availabilityZones"), stated(group, other));
        }
        if let Some(placement) = group.get("placement").filter(|placement| stated(*placement, "groupName").is_none()) {
            report
                .at_field(placement, "groupName", format!("`placement` names no placement group, {REFUSED}"))
                .help("Set `groupName`, or remove `placement`");
        }
        if let Some(private) = private
            && !group.get("privateNetworking").is_true()
        {
            report
                .at_field(
                    group.node,
                    "privateNetworking",
                    format!("A private cluster has a public node group, {REFUSED}"),
                )
                .help("Set `privateNetworking: true`")
                .fix(
                    "Make it private",
                    false,
                    cx.edit(|editor| editor.set(group.node, &["privateNetworking"], Value::Bool(true))),
                )
                .related(private, "the cluster is private");
        }
    }
}
