use std::collections::BTreeMap;

use crate::document::Lookup;
use crate::rules::{Context, Reporter};
use crate::workload::ray::{HEAD_GROUP, KINDS, RayCluster};

rule! {
    /// Two of a Ray cluster's groups have one name.
    ///
    /// KubeRay finds a group's pods by that name, so each group counts the other's pods as its own. Only KubeRay's
    /// webhook refuses this, and it is off by default. The head's name is `headgroup`.
    ///
    /// ```yaml fails RayCluster
    /// workerGroupSpecs:
    /// - {groupName: cpu, resources: {CPU: "4"}, template: {spec: {containers: [{name: ray, image: ray}]}}}
    /// - {groupName: cpu, resources: {CPU: "8"}, template: {spec: {containers: [{name: ray, image: ray}]}}}
    /// ```
    /// ```yaml passes RayCluster
    /// workerGroupSpecs:
    /// - {groupName: small, resources: {CPU: "4"}, template: {spec: {containers: [{name: ray, image: ray}]}}}
    /// - {groupName: large, resources: {CPU: "8"}, template: {spec: {containers: [{name: ray, image: ray}]}}}
    /// ```
    id: "ray/duplicate-group",
    severity: Error,
    gate: Operator,
    follows: "KubeRay 1.7",
    checks: [Kinds(KINDS, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let Some(cluster) = RayCluster::started_by(cx.object) else { return };
    let mut seen = BTreeMap::new();
    for name in cluster.workers().filter_map(|group| group.get("groupName")).filter(|name| name.str().is_some()) {
        if let Some(earlier) = seen.insert(name.text(), name) {
            let outcome = "KubeRay counts the pods of each as the other's, and may delete them";
            report
                .at(name, format!("Two worker groups are named {}, so {outcome}", name.describe()))
                .help("Give each group a name of its own")
                .related(earlier, "the other group");
        } else if name.text() == HEAD_GROUP {
            report
                .at(name, format!("`{HEAD_GROUP}` is the head's name, so KubeRay and Ray take the head for a worker"))
                .help("Give the group another name")
                .warning();
        }
    }
}
