use super::{CLUSTER_CONFIG, REFUSED, check_choice, check_range, groups, refuse_key};
use crate::document::Lookup;
use crate::rules::{Context, Reporter};

rule! {
    /// A Spot setting of an `instancesDistribution` is out of range.
    ///
    /// `onDemandPercentageAboveBaseCapacity` runs from 0 to 100. `spotInstancePools` runs from 1 to 20, and does not go
    /// with a `capacity-optimized` strategy.
    ///
    /// ```yaml fails
    /// apiVersion: eksctl.io/v1alpha5
    /// kind: ClusterConfig
    /// metadata: {name: ml, region: us-west-2}
    /// nodeGroups:
    /// - name: spot
    ///   instancesDistribution: {instanceTypes: [g5.xlarge], spotInstancePools: 25}
    /// ```
    /// ```yaml passes
    /// apiVersion: eksctl.io/v1alpha5
    /// kind: ClusterConfig
    /// metadata: {name: ml, region: us-west-2}
    /// nodeGroups:
    /// - name: spot
    ///   instancesDistribution: {instanceTypes: [g5.xlarge], spotInstancePools: 2}
    /// ```
    id: "eks/spot",
    severity: Error,
    gate: Operator,
    follows: "eksctl 0.230",
    checks: [Kinds(CLUSTER_CONFIG, check)],
}

const STRATEGIES: [&str; 5] =
    ["lowest-price", "diversified", "capacity-optimized", "capacity-optimized-prioritized", "price-capacity-optimized"];

fn check(cx: &Context, report: &mut Reporter) {
    for distribution in groups(cx).filter_map(|group| group.get("instancesDistribution")) {
        check_range(report, distribution.get("onDemandBaseCapacity"), 0..=i64::MAX, "");
        check_range(report, distribution.get("onDemandPercentageAboveBaseCapacity"), 0..=100, "");
        let (pools, strategy) = (distribution.get("spotInstancePools"), distribution.get("spotAllocationStrategy"));
        check_choice(report, strategy, &STRATEGIES, REFUSED);
        match pools.zip(strategy.filter(|strategy| strategy.text().starts_with("capacity-optimized"))) {
            Some((pools, strategy)) => {
                refuse_key(report, pools, format_args!("does not go with the strategy {}", strategy.describe()))
                    .help("Remove `spotInstancePools`, or use the strategy `lowest-price`")
                    .related(strategy, "the strategy");
            }
            None => check_range(report, pools, 1..=20, ""),
        }
    }
}
