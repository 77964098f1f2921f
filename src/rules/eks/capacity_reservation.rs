use super::{CLUSTER_CONFIG, REFUSED, check_choice, check_exclusive, groups, refuse_key};
use crate::document::Lookup;
use crate::rules::{Context, Reporter};

rule! {
    /// A node group's capacity reservation is incomplete, or says two things.
    ///
    /// It has a preference (`open` or `none`) or a target, and a target has an id or a resource group. The only
    /// `marketType` is `capacity-block`, which needs a reservation to point at.
    ///
    /// ```yaml fails
    /// apiVersion: eksctl.io/v1alpha5
    /// kind: ClusterConfig
    /// metadata: {name: ml, region: us-west-2}
    /// managedNodeGroups:
    /// - name: gpu
    ///   instanceMarketOptions: {marketType: capacity-block}
    /// ```
    /// ```yaml passes
    /// apiVersion: eksctl.io/v1alpha5
    /// kind: ClusterConfig
    /// metadata: {name: ml, region: us-west-2}
    /// managedNodeGroups:
    /// - name: gpu
    ///   instanceMarketOptions: {marketType: capacity-block}
    ///   capacityReservation: {capacityReservationTarget: {capacityReservationID: cr-0a1b}}
    /// ```
    id: "eks/capacity-reservation",
    severity: Error,
    gate: Operator,
    follows: "eksctl 0.230",
    checks: [Kinds(CLUSTER_CONFIG, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    for group in groups(cx) {
        let (reservation, market) = (group.get("capacityReservation"), group.get("instanceMarketOptions"));
        if let (None, Some(market)) = (reservation, market) {
            refuse_key(report, market, "stands without a `capacityReservation`").help(
                "Add the Capacity Block's id as `capacityReservation.capacityReservationTarget.capacityReservationID`",
            );
        }
        let (preference, target) =
            (reservation.get("capacityReservationPreference"), reservation.get("capacityReservationTarget"));
        check_exclusive(report, preference, target);
        check_exclusive(report, target.get("capacityReservationID"), target.get("capacityReservationResourceGroupARN"));
        check_choice(report, preference, &["open", "none"], REFUSED);
        check_choice(report, market.get("marketType"), &["capacity-block"], REFUSED);
    }
}
