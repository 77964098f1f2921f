use super::{CLUSTER_CONFIG, groups, refuse_key};
use crate::cluster::eksctl::is_reserved_label;
use crate::document::Lookup;
use crate::rules::{Context, Reporter};

rule! {
    /// A node group's label has a prefix that Kubernetes keeps for itself.
    ///
    /// A kubelet may not give its own node a label under `kubernetes.io` or `k8s.io`, which rules out
    /// `node-role.kubernetes.io`. It may set those under `node.kubernetes.io` and `kubelet.kubernetes.io`, and the
    /// well-known ones for the host name, system, architecture, instance type, zone and region.
    ///
    /// ```yaml fails
    /// apiVersion: eksctl.io/v1alpha5
    /// kind: ClusterConfig
    /// metadata: {name: ml, region: us-west-2}
    /// managedNodeGroups:
    /// - {name: gpu, labels: {node-role.kubernetes.io/gpu: "true"}}
    /// ```
    /// ```yaml passes
    /// apiVersion: eksctl.io/v1alpha5
    /// kind: ClusterConfig
    /// metadata: {name: ml, region: us-west-2}
    /// managedNodeGroups:
    /// - {name: gpu, labels: {node.kubernetes.io/role: gpu}}
    /// ```
    id: "eks/reserved-label",
    severity: Error,
    gate: Operator,
    follows: "eksctl 0.230",
    checks: [Kinds(CLUSTER_CONFIG, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let labels = groups(cx).flat_map(|group| group.get("labels").entries());
    for label in labels.filter(|label| is_reserved_label(label.key())) {
        refuse_key(report, label, "has a prefix that a node may not give itself")
            .help("Use a prefix of your own, `node.kubernetes.io`, or none");
    }
}
