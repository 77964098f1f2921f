use super::wording::refuse;
use crate::document::Lookup;
use crate::rules::{Context, Reporter};
use crate::workload::ray::{KINDS, RayCluster};

rule! {
    /// A worker group is suspended while the autoscaler is on.
    ///
    /// The autoscaler would start its pods again, so KubeRay refuses the whole cluster.
    ///
    /// ```yaml fails RayCluster
    /// workerGroupSpecs:
    /// - {groupName: cpu, suspend: true, resources: {CPU: "4"},
    ///    template: {spec: {containers: [{name: ray, image: ray}]}}}
    /// ```
    /// ```yaml passes RayCluster
    /// workerGroupSpecs:
    /// - {groupName: cpu, maxReplicas: 0, resources: {CPU: "4"},
    ///    template: {spec: {containers: [{name: ray, image: ray}]}}}
    /// ```
    id: "ray/suspended-group",
    severity: Error,
    gate: Operator,
    follows: "KubeRay 1.7",
    checks: [Kinds(KINDS, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let autoscaled = RayCluster::of(cx.object).filter(|cluster| cluster.autoscales());
    for group in autoscaled.into_iter().flat_map(RayCluster::workers) {
        if let Some(suspend) = group.get("suspend").filter(|suspend| suspend.is_true()) {
            refuse(suspend, &format!("{} is suspended while the autoscaler is on", group.title()), cx, report)
                .help("Set the group's `minReplicas` and `maxReplicas` to 0 instead");
        }
    }
}
