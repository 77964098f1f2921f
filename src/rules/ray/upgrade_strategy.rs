use super::wording::{is_off, refuse, refuse_below, refuse_field, since};
use crate::diagnostic::words::{or_list, quote};
use crate::document::{Lookup, Node};
use crate::kube::Kind;
use crate::rules::{Context, Reporter};
use crate::workload::ray::{KINDS, RayCluster};

rule! {
    /// An `upgradeStrategy` is misplaced, unknown or incomplete.
    ///
    /// Only a plain RayCluster may have one in its cluster's spec. A RayService's own is `NewCluster`, `None` or
    /// `NewClusterWithIncrementalUpgrade`; the last needs the autoscaler, and steps that fit within the surge.
    ///
    /// ```yaml fails RayService
    /// upgradeStrategy: {type: Recreate}
    /// ```
    /// ```yaml passes RayService
    /// upgradeStrategy: {type: NewCluster}
    /// ```
    id: "ray/upgrade-strategy",
    severity: Error,
    gate: Operator,
    follows: "KubeRay 1.7",
    checks: [Kinds(KINDS, check)],
}

const INCREMENTAL: &str = "NewClusterWithIncrementalUpgrade";
const OF_SERVICE: [&str; 3] = ["NewCluster", "None", INCREMENTAL];

fn check(cx: &Context, report: &mut Reporter) {
    let Some(cluster) = RayCluster::of(cx.object) else { return };
    let of_cluster = RayCluster::started_by(cx.object).and_then(|cluster| cluster.get("upgradeStrategy").get("type"));
    let is_child = !cx.object.is(Kind::RayCluster)
        || matches!(cx.object.label("ray.io/originated-from-crd").str(), Some("RayJob" | "RayService"));
    if let Some(kind) = of_cluster
        && is_child
    {
        report
            .at(kind, "The cluster of a job or a service has an `upgradeStrategy`, so KubeRay creates no pods for it")
            .help("Remove it; a RayService has its own under `spec.upgradeStrategy`");
    }

    if !cx.object.is(Kind::RayService) {
        return;
    }
    let Some(strategy) = cx.object.spec().get("upgradeStrategy") else { return };
    let Some(kind) = strategy.get("type").filter(|kind| kind.str().is_some()) else { return };
    if !OF_SERVICE.contains(&kind.text()) {
        refuse(kind, &format!("{} is no upgrade strategy of a RayService", kind.describe()), cx, report)
            .help(format!("Write {}", or_list(OF_SERVICE.map(quote))))
            .warning_if(cx.may_be_newer(kind.text(), &OF_SERVICE));
    } else if kind.text() == INCREMENTAL
        && cx.config.feature_gate("kuberay", "RayServiceIncrementalUpgrade").unwrap_or(since(7).holds(cx))
    {
        if is_off(cluster.get("enableInTreeAutoscaling")) {
            refuse(kind, "An incremental upgrade needs the autoscaler, which is off", cx, report)
                .help("Set `enableInTreeAutoscaling: true` in `rayClusterConfig`");
        }
        check_steps(strategy, cx, report);
    }
}

fn check_steps(strategy: Node, cx: &Context, report: &mut Reporter) {
    let Some(options) = strategy.get("clusterUpgradeOptions") else {
        let problem = "An incremental upgrade has no `clusterUpgradeOptions`";
        refuse_field((strategy, "clusterUpgradeOptions"), problem, cx, report)
            .help("Add them, with `gatewayClassName`, `stepSizePercent` and `intervalSeconds`");
        return;
    };
    refuse_below(1, options.get("intervalSeconds"), cx, report);
    if let Some(class) = options.get("gatewayClassName").filter(|class| class.str() == Some("")) {
        refuse(class, "`gatewayClassName` is empty", cx, report).help("Name the GatewayClass that shifts the traffic");
    }
    let surge = options.get("maxSurgePercent").int().filter(|surge| (0..=100).contains(surge)).unwrap_or(100);
    for (key, most) in [("maxSurgePercent", 100), ("stepSizePercent", surge)] {
        if let Some(field) = options.get(key).filter(|field| field.int().is_some_and(|n| !(0..=most).contains(&n))) {
            refuse(field, &format!("`{key}` is {}, outside 0 to {most}", field.text()), cx, report)
                .help("Keep `stepSizePercent` at or below `maxSurgePercent`, and that at or below 100");
        }
    }
}
