use crate::diagnostic::words::quote;
use crate::placement::Crowding;
use crate::rules::{Context, Reporter};
use crate::workload::Workload;

rule! {
    /// A group may scale to more pods than the cluster can ever hold.
    ///
    /// Under load its autoscaler would make pods that stay Pending, and wait for them.
    ///
    /// ```yaml cluster
    /// {apiVersion: willrun/v1, kind: ClusterFacts, pools: [{name: gpu, machineType: p5.48xlarge, maxNodes: 8}]}
    /// ```
    /// ```yaml fails RayCluster
    /// enableInTreeAutoscaling: true
    /// workerGroupSpecs: {0: {maxReplicas: 5000}}
    /// ```
    /// ```yaml passes RayCluster
    /// enableInTreeAutoscaling: true
    /// workerGroupSpecs: {0: {maxReplicas: 8}}
    /// ```
    id: "capacity/unreachable-maximum",
    severity: Warning,
    gate: Placement,
    follows: "kube-scheduler 1.34",
    checks: [Workload(check)],
    needs_cluster: true,
    needs_whole_pod: true,
    depends_on_size: true,
    in_recipe: InRecipe::ChecksResult,
}

fn check(workload: &Workload, cx: &Context, report: &mut Reporter) {
    for Crowding { group, wanted, room, why } in cx.placement().iter().flat_map(|placement| &placement.stunted) {
        let Some(group) = workload.groups.get(*group) else { continue };
        let message = format!(
            "{} may grow to {wanted} pods, but the cluster holds {room} at most, so the rest would stay Pending: {why}",
            quote(group.role),
        );
        report
            .at(group.replicas.max_node.unwrap_or(group.node), message)
            .help("Lower the maximum, or let the cluster grow to more nodes");
    }
}
