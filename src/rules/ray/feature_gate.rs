use super::wording::{refusal, since};
use crate::document::{Lookup, Node};
use crate::kube::Kind;
use crate::rules::{Context, Reporter};
use crate::workload::ray::{KINDS, RayCluster, RayJob};

rule! {
    /// A kind or a field needs a feature gate of KubeRay's.
    ///
    /// RayCronJob, `networkPolicy`, `tlsOptions`, `historyServerOptions` and the `rocksdb` backend are off by default.
    /// A manifest cannot show the operator's gates, so this is a warning until the config's `featureGates` says.
    ///
    /// ```yaml fails RayCluster
    /// networkPolicy: {mode: DenyAll}
    /// ```
    /// ```yaml config
    /// featureGates: {kuberay: {RayClusterNetworkPolicy: true}}
    /// ```
    /// ```yaml passes RayCluster
    /// networkPolicy: {mode: DenyAll}
    /// ```
    id: "ray/feature-gate",
    severity: Error,
    gate: Operator,
    follows: "KubeRay 1.7",
    checks: [Kinds(KINDS, check)],
}

/// The only gate here that is on by default, from KubeRay 1.6.
const DELETION_POLICY: &str = "RayJobDeletionPolicy";

fn check(cx: &Context, report: &mut Reporter) {
    let mut needs = |gate: &str, what: &str, node: Option<Node>| {
        if let Some(node) = node {
            check_gate(gate, what, node, cx, report);
        }
    };
    if cx.object.is(Kind::RayCronJob) {
        needs("RayCronJob", "A RayCronJob", cx.object.root.get("kind"));
    }
    needs(DELETION_POLICY, "`deletionStrategy`", RayJob::of(cx.object).and_then(|job| job.get("deletionStrategy")));

    let Some(cluster) = RayCluster::of(cx.object) else { return };
    needs("RayClusterNetworkPolicy", "`networkPolicy`", cluster.get("networkPolicy"));
    needs("RayClusterMTLS", "`tlsOptions`", cluster.get("tlsOptions"));
    needs("RayClusterHistoryServer", "`historyServerOptions`", cluster.get("historyServerOptions"));
    if cluster.uses_rocksdb() {
        let backend = cluster.get("gcsFaultToleranceOptions").get("backend");
        needs("GCSFaultToleranceEmbeddedStorage", "The `rocksdb` backend", backend);
    }
    let suspended = cluster.workers().filter_map(|group| group.get("suspend")).find(|suspend| suspend.is_true());
    needs(DELETION_POLICY, "A suspended group", suspended);
}

fn check_gate(gate: &str, what: &str, node: Node, cx: &Context, report: &mut Reporter) {
    let outcome = refusal(cx);
    match cx.config.feature_gate("kuberay", gate) {
        Some(false) => {
            report
                .at(node, format!("{what} needs the feature gate `{gate}`, which is off, so {outcome}"))
                .help("Turn the gate on in the operator, or do without");
        }
        None if gate != DELETION_POLICY || !since(6).holds(cx) => {
            report
                .at(
                    node,
                    format!("{what} needs the feature gate `{gate}`, which is off by default, and then {outcome}"),
                )
                .help(format!("If it is on, say so in the config: `featureGates: {{kuberay: {{{gate}: true}}}}`"))
                .warning();
        }
        _ => {}
    }
}
