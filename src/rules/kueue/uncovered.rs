use std::collections::BTreeSet;

use super::config::setting;
use super::pod_set::PodSet;
use super::route::Submission;
use super::{NEVER_ADMITTED, name_of, resource_groups};
use crate::cluster::Found;
use crate::diagnostic::words::{and_list, quote};
use crate::document::{Lookup, Node};
use crate::kube::Kind;
use crate::kube::resource::{PODS, is_extended};
use crate::rules::{Context, Reporter};
use crate::workload::Workload;

rule! {
    /// A job asks for a resource that its ClusterQueue does not cover.
    ///
    /// Every resource needs a quota, even memory or `ephemeral-storage`, unless Kueue's own Configuration excludes or
    /// transforms it. Without that Configuration, this is an error only for a queue in cluster facts that were written
    /// by hand.
    ///
    /// ```yaml cluster
    /// {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: default}, spec: {clusterQueue: all}}
    /// ---
    /// {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: spot}}
    /// ---
    /// apiVersion: kueue.x-k8s.io/v1beta2
    /// kind: ClusterQueue
    /// metadata: {name: all}
    /// spec:
    ///   namespaceSelector: {}
    ///   resourceGroups: [{coveredResources: [cpu], flavors: [{name: spot, resources: [{name: cpu, nominalQuota: 8}]}]}]
    /// ```
    /// ```yaml fails container
    /// resources: {requests: {cpu: 4, memory: 8Gi}}
    /// ```
    /// ```yaml passes container
    /// resources: {requests: {cpu: 4}}
    /// ```
    id: "kueue/uncovered-resource",
    severity: Error,
    gate: Placement,
    follows: "Kueue 0.19",
    checks: [Given(Kind::ClusterQueue, check)],
    needs_cluster: true,
    needs_whole_pod: true,
    depends_on_size: true,
}

fn check<'a>(workload: &Workload<'a>, cx: &Context<'a>, report: &mut Reporter) {
    let Some((job, queue)) = Submission::routed(cx) else { return };
    if setting(&["resources", "quotaCheckStrategy"], cx).str() == Some("IgnoreUndeclared") {
        return;
    }
    let covered = resource_groups(queue).flat_map(|group| group.get("coveredResources").items().map(Node::text));
    // Pods are counted only where they are covered.
    let covered: BTreeSet<_> = covered.chain([PODS]).collect();
    let sets = PodSet::all(workload, job, cx);
    let asked = sets.iter().flat_map(|set| set.usage.keys().map(move |&name| (name, set)));
    let uncovered: Vec<_> = asked.filter(|(name, _)| !covered.contains(name)).collect();
    let Some(&(first, set)) = uncovered.first() else { return };
    let names = and_list(uncovered.iter().map(|(name, _)| quote(name)).collect::<BTreeSet<_>>());
    let message = format!(
        "The job asks for {names}, which ClusterQueue {} does not cover, so {NEVER_ADMITTED}",
        quote(name_of(queue))
    );
    let finding = report
        .at(set.place_of(first), message)
        .related(job.place, "this puts it in the queue")
        .help(format!("Have {names} added to the queue's `coveredResources` with a quota, or use another queue"))
        .warning_if(job.is_in_doubt);
    let is_beside_job =
        matches!(cx.facts.find(Kind::ClusterQueue, name_of(queue), queue), Found::Listed(it) if it.is_sibling);
    let may_be_mapped = setting(&["resources", "deviceClassMappings"], cx).is_some()
        && !cx.facts.has_any(Kind::DeviceClass)
        && uncovered.iter().all(|(name, _)| is_extended(name));
    if cx.facts.kueue_config(queue).is_none() && (is_beside_job || cx.facts.cluster.is_snapshot) {
        finding.doubt("unless Kueue's Configuration, which was not given, excludes or transforms it");
    } else if may_be_mapped {
        finding.doubt("unless a DeviceClass backs it");
    }
}
