use crate::diagnostic::GateId;
use crate::diagnostic::words::quote;
use crate::document::{Lookup, Node};
use crate::kube::Kind;
use crate::rules::{Context, Reporter};
use crate::workload::{Group, Workload};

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
    gate: Placement,
    follows: "Kubernetes 1.34's access modes",
    checks: [Workload(check)],
    needs_cluster: true,
}

/// Only so many of a job's claims are checked, since each is sought in every group.
const MOST_CLAIMS: usize = 32;

fn check(workload: &Workload, cx: &Context, report: &mut Reporter) {
    let templates = (cx.object.adapter().shared_claims)(workload);
    if !cx.facts.has_any(Kind::PersistentVolumeClaim) && templates.is_empty() {
        return;
    }
    // An initializer has ended before the others start.
    let groups = || workload.groups.iter().filter(|group| !group.is_auxiliary);
    let mut seen = Vec::new();
    for (volume, reference) in groups().flat_map(claims).take(MOST_CLAIMS) {
        let name = reference.text();
        let template =
            templates.iter().copied().find(|claim| claim.at(&["metadata", "name"]).str() == volume.get("name").str());
        let claim = template.or_else(|| cx.facts.find(Kind::PersistentVolumeClaim, name, reference).root());
        let mut modes = claim.at(&["spec", "accessModes"]).items().map(Node::text);
        let (Some(mode), None, false) = (modes.next(), modes.next(), seen.contains(&name)) else { continue };
        seen.push(name);

        let sharers = groups().filter(|group| claims(group).any(|(_, other)| other.text() == name));
        let pods = sharers.clone().fold(0_u64, |pods, group| match group.node.has("dependsOn") {
            true => pods.max(group.replicas.max),
            false => pods.saturating_add(group.replicas.max),
        });
        let has_one_node = matches!(&cx.facts.cluster.fleet.pools[..], [pool] if pool.max_nodes == Some(1));
        let (gate, outcome) = match mode {
            _ if pods < 2 => continue,
            "ReadWriteOncePod" => (GateId::Placement, "only one of them starts"),
            // The scheduler places these pods, and then the volume fails to attach.
            "ReadWriteOnce" if !has_one_node && !sharers.clone().all(is_tied_to_node) => {
                (GateId::Start, "only those on one node start")
            }
            _ => continue,
        };
        report
            .at(reference, format!("Several pods mount the claim {}, which is `{mode}`, so {outcome}", quote(name)))
            .at_gate(gate)
            .help("Use a `ReadWriteMany` or `ReadOnlyMany` volume, or a claim for each pod");
    }
}

/// Each volume of a claim, and the claim's name.
pub(super) fn claims<'a>(group: &Group<'a>) -> impl Iterator<Item = (Node<'a>, Node<'a>)> + use<'a> {
    let volumes = group.pod.get("volumes").items();
    volumes.filter_map(|volume| Some((volume, volume.at(&["persistentVolumeClaim", "claimName"])?)))
}

fn is_tied_to_node(group: &Group) -> bool {
    let pod = &group.pod;
    pod.get("nodeName").is_some()
        || pod.get("nodeSelector").has("kubernetes.io/hostname")
        || pod.get("affinity").get("podAffinity").has("requiredDuringSchedulingIgnoredDuringExecution")
}
