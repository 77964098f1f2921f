use std::collections::BTreeMap;

use crate::diagnostic::words::quote;
use crate::document::{Lookup, Node};
use crate::kube::Kind;
use crate::rules::{Context, Reporter};
use crate::workload::{Group, Workload, jobset};

rule! {
    /// Several pods mount a claim that only one node, or one pod, can hold.
    ///
    /// A `ReadWriteOnce` volume attaches to one node, and pods elsewhere wait with a "Multi-Attach" error. Pods that
    /// are tied to one node may share it.
    ///
    /// ```yaml cluster
    /// {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: models, namespace: ml},
    ///  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 50Gi}}}}
    /// ```
    /// ```yaml fails Deployment
    /// template: {spec: {volumes: [{name: models, persistentVolumeClaim: {claimName: models}}]}}
    /// ```
    /// ```yaml passes Deployment
    /// replicas: 1
    /// template: {spec: {volumes: [{name: models, persistentVolumeClaim: {claimName: models}}]}}
    /// ```
    id: "runtime/shared-claim",
    severity: Warning,
    follows: "Kubernetes 1.34's access modes",
    checks: [Workload(check)],
}

/// The pods that mount one claim at the same time.
struct Sharers<'a> {
    volume: Node<'a>,
    reference: Node<'a>,
    pods: u64,
    may_spread: bool,
}

fn check(workload: &Workload, cx: &Context, report: &mut Reporter) {
    let mut claims = BTreeMap::new();
    // An initializer has ended before the others start.
    for group in workload.groups.iter().filter(|group| !group.is_auxiliary) {
        for volume in group.pod.get("volumes").items() {
            let Some(reference) = volume.at(&["persistentVolumeClaim", "claimName"]) else { continue };
            let sharers =
                claims.entry(reference.text()).or_insert(Sharers { volume, reference, pods: 0, may_spread: false });
            let pods = group.replicas.max;
            sharers.pods =
                if group.node.has("dependsOn") { sharers.pods.max(pods) } else { sharers.pods.saturating_add(pods) };
            sharers.may_spread |= !is_tied_to_node(group);
        }
    }
    claims.retain(|_, sharers| sharers.pods > 1);
    if claims.is_empty() {
        return;
    }
    let templates = jobset::claim_templates(jobset::spec_of(workload));
    let templates: BTreeMap<_, _> = templates.map(|claim| (claim.at(&["metadata", "name"]).str(), claim)).collect();
    let has_one_node = matches!(&cx.facts.cluster.fleet.pools[..], [pool] if pool.max_nodes == Some(1));
    for (name, Sharers { volume, reference, pods, may_spread }) in claims {
        let claim = templates.get(&volume.get("name").str()).copied();
        let claim = claim.or_else(|| cx.facts.find(Kind::PersistentVolumeClaim, name, reference).root());
        let mut modes = claim.at(&["spec", "accessModes"]).items().map(Node::text);
        let (mode, outcome) = match (modes.next(), modes.next()) {
            (Some(mode @ "ReadWriteOncePod"), None) => (mode, "only one of them starts"),
            (Some(mode @ "ReadWriteOnce"), None) if may_spread && !has_one_node => {
                (mode, "only those on one node start")
            }
            _ => continue,
        };
        report
            .at(
                reference,
                format!("Several pods ({pods}) mount the claim {}, which is `{mode}`, so {outcome}", quote(name)),
            )
            .help("Use a `ReadWriteMany` or `ReadOnlyMany` volume, or a claim for each pod");
    }
}

fn is_tied_to_node(group: &Group) -> bool {
    let pod = &group.pod;
    pod.get("nodeName").is_some()
        || pod.get("nodeSelector").has("kubernetes.io/hostname")
        || pod.get("affinity").get("podAffinity").has("requiredDuringSchedulingIgnoredDuringExecution")
}
