use crate::document::Lookup;
use crate::kube::label::check_value;
use crate::kube::name::{NameFault, Shape};
use crate::rules::{Context, Reporter};
use crate::workload::ray::{KINDS, RayCluster, RayGroup};

rule! {
    /// A worker group's name cannot be part of its pods' names and labels.
    ///
    /// The cluster is accepted and the group's pods are refused. Capitals and dots are fine, and `_` is not. The name
    /// has at most 63 characters, or 57 when `numOfHosts` is above 1.
    ///
    /// ```yaml fails RayCluster
    /// workerGroupSpecs:
    /// - {groupName: small_cpu, resources: {CPU: "4"}, template: {spec: {containers: [{name: ray, image: ray}]}}}
    /// ```
    /// ```yaml passes RayCluster
    /// workerGroupSpecs:
    /// - {groupName: small-cpu, resources: {CPU: "4"}, template: {spec: {containers: [{name: ray, image: ray}]}}}
    /// ```
    id: "ray/group-name",
    severity: Error,
    gate: Pods,
    follows: "KubeRay 1.7 and kube-apiserver 1.34",
    checks: [Kinds(KINDS, check)],
}

/// KubeRay cuts `<cluster>-<group>` to this before it adds `-worker-`.
const LONGEST_POD_PREFIX: usize = 50;
/// The label of one slice is the group's name, `-` and 5 characters.
const LONGEST_WITH_SLICES: usize = 57;

fn check(cx: &Context, report: &mut Reporter) {
    let Some(cluster) = RayCluster::started_by(cx.object) else { return };
    for group in cluster.workers() {
        let Some(name) = group.get("groupName").filter(|name| name.str().is_some()) else { continue };
        if let Err(fault) = check_labels(group).and_then(|()| check_pod_name(group, cluster)) {
            let message = format!("The group name {} {fault}, so its pods can never be created", name.describe());
            let help = match fault {
                NameFault::TooLong { limit, .. } => format!("Shorten it to {limit} characters or fewer"),
                _ => "Use letters, digits and `-`, with a letter or digit at both ends".to_owned(),
            };
            report.at(name, message).help(help).blame(name.text());
        }
    }
}

fn check_labels(group: RayGroup) -> Result<(), NameFault> {
    match group.name().len() {
        0 if group.hosts() > 1 => Err(NameFault::Empty),
        length if length > LONGEST_WITH_SLICES && group.hosts() > 1 => {
            Err(NameFault::TooLong { length, limit: LONGEST_WITH_SLICES })
        }
        _ => check_value(group.name()),
    }
}

fn check_pod_name(group: RayGroup, cluster: RayCluster) -> Result<(), NameFault> {
    if !group.name().contains(['_', '.']) {
        return Ok(());
    }
    let room = LONGEST_POD_PREFIX.saturating_sub(cluster.name().len() + 1);
    let kept: String = group.name().chars().take(room).collect();
    Shape::DnsSubdomain.check(&format!("x-{}-worker", kept.to_ascii_lowercase()))
}
