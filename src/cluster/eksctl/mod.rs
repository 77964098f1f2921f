//! An eksctl ClusterConfig's node groups, as pools.

mod ami;
mod group;
mod names;
mod shapes;
mod taint;

pub use ami::{AMI_FAMILIES, AmiFamily};
pub use group::{NodeGroup, Sizes};
pub use names::{
    CAPACITY_TYPE_LABEL, CLUSTER_NAME_LABEL, GROUP_NAME_LABEL, MANAGED_GROUP_LABEL, is_region, is_reserved_label,
};
pub use taint::WrittenTaint;

use super::values::{Reader, Strictness};
use super::{Cluster, Fleet, Kubelet, Label, Labels, Origin, Pool, Provider};
use crate::catalog;
use crate::document::{Lookup, Node, Unreadable};
use crate::kube::Object;

pub(super) fn read(object: &Object<'_>, Cluster { fleet, .. }: &mut Cluster) -> Result<(), Unreadable> {
    let config = object.root;
    check_readable(config)?;
    for group in NodeGroup::all(config) {
        fleet.pools.push(pool(group)?);
    }
    apply_common_kubelet(fleet);
    fleet.provider = Some(Provider::Eks);
    fleet.expects_provisioners |= config.has("karpenter");
    fleet.has_unseen_nodes |= config.at(&["autoModeConfig", "enabled"]).is_true()
        || !config.get("fargateProfiles").items().is_empty()
        || config.has("remoteNetworkConfig");
    // With no group at all, the nodes must be meant to come from something else.
    fleet.expects_provisioners |= NodeGroup::all(config).next().is_none();
    Ok(())
}

/// The view of a group reads a wrong type as absent, which would make a pool of eksctl's defaults.
fn check_readable(config: Node<'_>) -> Result<(), Unreadable> {
    let mut reader = Reader::new(Strictness::IgnoreUnknownKeys);
    for list in [group::MANAGED, group::SELF_MANAGED] {
        reader.list(config.get(list)).for_each(|group| _ = reader.map(Some(group)));
    }
    for group in NodeGroup::all(config) {
        for key in ["minSize", "maxSize", "desiredCapacity", "maxPodsPerNode", "volumeSize"] {
            reader.expect(group.get(key), "a whole number", Lookup::int);
        }
        let names = ["name", "instanceType", "amiFamily"].into_iter().filter_map(|key| group.get(key));
        for text in names.chain(reader.list(group.type_list())).chain(reader.map(group.get("labels")).entries()) {
            // A number or a boolean reads well enough; the schema says that eksctl wants it in quotes.
            reader.expect(Some(text), "a string", |text| (!text.is_map() && !text.is_list()).then_some(()));
        }
        reader.map(group.get("instancesDistribution"));
        reader.boolean(group.get("efaEnabled"));
        reader
            .list(group.get("taints").filter(|taints| !taints.is_map()))
            .for_each(|taint| _ = reader.map(Some(taint)));
    }
    reader.finish()
}

/// A KubeletConfiguration holds for every node, so its reservation takes the place of the node image's.
pub(super) fn apply_common_kubelet(fleet: &mut Fleet) {
    let Some(kubelet) = fleet.kubelet.as_ref().filter(|kubelet| kubelet.reserves_cpu()) else { return };
    let is_ours = |pool: &&mut Pool| pool.labels.contains_key(CLUSTER_NAME_LABEL) && pool.kubelet.is_none();
    for shape in fleet.pools.iter_mut().filter(is_ours).flat_map(|pool| &mut pool.shapes) {
        if let Some(machine) = shape.machine.as_deref().and_then(catalog::find) {
            shape.set_cpu_and_memory(machine.allocatable_with(kubelet.reservation(machine.default_reservation())));
        }
    }
}

fn pool(group: NodeGroup<'_>) -> Result<Pool, Unreadable> {
    let Sizes { min, max, desired } = group.sizes();
    let settings = group.get("kubeletExtraConfig").map(Kubelet::read).transpose()?;
    let bottlerocket = group.at(&["bottlerocket", "settings", "kubernetes"]).and_then(Kubelet::of_bottlerocket);
    let kubelet = settings.or(bottlerocket).map(|kubelet| kubelet.over_node_image(!group.has_default_bootstrap()));
    let count = |size: i64| u64::try_from(size).unwrap_or(0);
    Ok(Pool {
        name: group.name().to_owned(),
        origin: Origin::Group,
        min_nodes: count(min),
        // Sizes at odds with each other are a finding of their own, and should not fault the jobs too.
        max_nodes: Some(count(max.max(min).max(desired.unwrap_or(0)))),
        labels: labels(group),
        taints: group.taints().filter_map(WrittenTaint::read).collect(),
        shapes: shapes::of_group(group, kubelet.as_ref()),
        kubelet,
        ..Pool::default()
    })
}

fn labels(group: NodeGroup<'_>) -> Labels {
    let is = |value: &str| Label::Is(value.to_owned());
    let metadata = group.config.get("metadata");
    let mut labels = Labels::new();
    let mut set = |key: &str, label: Label| labels.insert(key.to_owned(), label);
    set("kubernetes.io/os", is(if group.ami_family() == Some(AmiFamily::Windows) { "windows" } else { "linux" }));
    if let Some(region) = metadata.get("region").filled() {
        set("topology.kubernetes.io/region", is(region));
    }
    if let Some(zones) = zones(group) {
        set("topology.kubernetes.io/zone", Label::OneOf(zones.items().map(|zone| zone.text().to_owned()).collect()));
    }
    set(MANAGED_GROUP_LABEL, if group.is_managed { is(group.name()) } else { Label::Absent });
    if group.is_managed && !group.has("instanceMarketOptions") && !group.has("launchTemplate") {
        set(CAPACITY_TYPE_LABEL, is(if group.get("spot").is_true() { "SPOT" } else { "ON_DEMAND" }));
    }
    for label in group.get("labels").entries() {
        set(label.key(), is(label.text()));
    }
    set(CLUSTER_NAME_LABEL, is(metadata.get("name").str().unwrap_or_default()));
    set(GROUP_NAME_LABEL, is(group.name()));
    labels
}

fn zones(group: NodeGroup<'_>) -> Option<Node<'_>> {
    let is_placed_otherwise = ["subnets", "localZones", "outpostARN"].iter().any(|key| group.has(key));
    let of_cluster = if is_placed_otherwise { None } else { group.config.get("availabilityZones") };
    group.get("availabilityZones").or(of_cluster).filter(|zones| !zones.items().is_empty())
}
