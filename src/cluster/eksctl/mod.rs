//! An eksctl ClusterConfig's node groups, as pools.

mod ami;
mod group;
mod names;
mod shapes;
pub(super) mod strict;
mod taint;

pub use ami::{AMI_FAMILIES, AmiFamily};
pub use group::{NodeGroup, Sizes};
pub use names::{
    CAPACITY_TYPE_LABEL, CLUSTER_NAME_LABEL, GROUP_NAME_LABEL, MANAGED_GROUP_LABEL, is_region, is_reserved_label,
};
pub use taint::WrittenTaint;

use super::{Fleet, Kubelet, Label, Labels, Origin, Pool, Provider};
use crate::document::{Lookup, Node, Unreadable};
use crate::kube::Object;

pub(super) fn read(object: &Object<'_>, fleet: &mut Fleet) -> Result<(), Unreadable> {
    let config = object.root;
    for key in [group::MANAGED, group::SELF_MANAGED] {
        strict::list(config.get(key))?.items().try_for_each(|group| strict::map(Some(group)).map(drop))?;
    }
    for group in NodeGroup::all(config) {
        check_readable(group)?;
        fleet.pools.push(pool(group)?);
    }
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
fn check_readable(group: NodeGroup<'_>) -> Result<(), Unreadable> {
    for key in ["minSize", "maxSize", "desiredCapacity", "maxPodsPerNode", "volumeSize"] {
        strict::int(group.get(key))?;
    }
    for key in ["name", "instanceType", "amiFamily"] {
        strict::text(group.get(key))?;
    }
    for key in ["labels", "instancesDistribution", "kubeletExtraConfig"] {
        strict::map(group.get(key))?;
    }
    strict::flag(group.get("efaEnabled"))?;
    let values = strict::list(group.type_list())?.items().chain(group.get("labels").entries());
    values.into_iter().try_for_each(|value| strict::text(Some(value)).map(drop))?;
    let taints = strict::list(group.get("taints").filter(|taints| !taints.is_map()))?;
    taints.items().try_for_each(|taint| strict::map(Some(taint)).map(drop))
}

fn pool(group: NodeGroup<'_>) -> Result<Pool, Unreadable> {
    let Sizes { min, max, desired } = group.sizes();
    let settings = group.get("kubeletExtraConfig").map(Kubelet::read).transpose()?;
    let bottlerocket = group.at(&["bottlerocket", "settings", "kubernetes"]).and_then(Kubelet::of_bottlerocket);
    let kubelet = settings.or(bottlerocket).map(|kubelet| kubelet.over_node_image(!group.has_stock_bootstrap()));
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
    let of_cluster = group.config.get("availabilityZones").filter(|_| !is_placed_otherwise);
    group.get("availabilityZones").or(of_cluster).filter(|zones| !zones.items().is_empty())
}
