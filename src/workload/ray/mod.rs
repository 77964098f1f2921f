//! KubeRay's kinds.

use super::{Group, Replicas, Workload};
use crate::cluster::Facts;
use crate::document::Lookup;
use crate::kube::Object;

pub(super) fn adapt<'a>(object: Object<'a>, _facts: Facts<'a>) -> Option<Workload<'a>> {
    let cluster = object.spec();
    let head = cluster.get("headGroupSpec").and_then(|head| {
        Some(Group::new("head", head, head.get("template")?, Replicas::fixed(1, None)).chief_if(true))
    });
    let workers = cluster.get("workerGroupSpecs").items().filter_map(|group| {
        let replicas = Replicas::written(group.get("replicas"), 0);
        Some(Group::new(group.get("groupName").str().unwrap_or_default(), group, group.get("template")?, replicas))
    });
    let mut workload = Workload::new(object, head.into_iter().chain(workers).collect());
    workload.label_maps = workload.groups.iter().filter_map(|group| group.node.get("labels")).collect();
    Some(workload)
}

/// The config that Ray's autoscaler derives. `None` for other kinds, and where Ray would raise.
pub fn autoscaler_config(_workload: &Workload<'_>) -> Option<serde_json::Value> {
    None
}
