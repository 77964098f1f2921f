use super::{CLUSTER_CONFIG, REFUSED, groups, refuse};
use crate::cluster::eksctl::is_region;
use crate::document::Lookup;
use crate::rules::{Context, Reporter};

rule! {
    /// A ClusterConfig names no region, or a zone outside it.
    ///
    /// eksctl does not take the region from your AWS profile when it is given a file. Whether a well-formed region or
    /// zone exists is not checked.
    ///
    /// ```yaml fails
    /// apiVersion: eksctl.io/v1alpha5
    /// kind: ClusterConfig
    /// metadata: {name: ml}
    /// ```
    /// ```yaml passes
    /// apiVersion: eksctl.io/v1alpha5
    /// kind: ClusterConfig
    /// metadata: {name: ml, region: us-west-2}
    /// ```
    id: "eks/region",
    severity: Error,
    gate: Operator,
    follows: "eksctl 0.230",
    checks: [Kinds(CLUSTER_CONFIG, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let Some(metadata) = cx.object.metadata() else { return };
    let Some(region) = metadata.get("region").filter(|region| !region.text().is_empty()) else {
        report
            .at_field(metadata, "region", format!("The cluster has no region, {REFUSED}"))
            .help("Set `metadata.region`, such as `us-west-2`");
        return;
    };
    if !is_region(region.text()) {
        refuse(report, region, format_args!("{} is not the name of an AWS region", region.describe()))
            .help("Write a region such as `us-west-2`, without a zone's letter")
            .blame(region.text());
        return;
    }
    let holders = groups(cx).map(|group| group.node).chain([cx.object.root]);
    for zone in holders.flat_map(|holder| holder.get("availabilityZones").items()) {
        let its_region = zone.text().trim_end_matches(|c: char| c.is_ascii_lowercase());
        if is_region(its_region) && !zone.text().starts_with(region.text()) {
            let message = format!(
                "The zone {} is not in the region {}, so AWS refuses to make its subnets and nodes",
                zone.describe(),
                region.describe()
            );
            report
                .at(zone, message)
                .help(format!("Name a zone such as `{}a`", region.text()))
                .related(region, "the region");
        }
    }
}
