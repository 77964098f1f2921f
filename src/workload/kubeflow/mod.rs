//! Kubeflow's training jobs.

use super::{Gang, Group, Replicas, Workload};
use crate::cluster::Facts;
use crate::document::Lookup;
use crate::kube::{Kind, Object};

pub(super) fn adapt<'a>(object: Object<'a>, _facts: Facts<'a>) -> Option<Workload<'a>> {
    let (roles, container) = match object.kind? {
        Kind::TfJob => ("tfReplicaSpecs", "tensorflow"),
        Kind::PyTorchJob => ("pytorchReplicaSpecs", "pytorch"),
        _ => return None,
    };
    let groups = object.spec().get(roles).entries().filter_map(|role| {
        let group = Group::new(role.key(), role, role.get("template")?, Replicas::written(role.get("replicas"), 1));
        Some(group.with_main_container(container))
    });
    let mut workload = Workload::new(object, groups.collect());
    workload.gangs.push(Gang::of_all(workload.groups.iter().enumerate()));
    Some(workload)
}
