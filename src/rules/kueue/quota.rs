use super::assignment::{Demand, Taken, first_unserved, is_hopeless};
use super::ceiling::Ceilings;
use super::pod_set::PodSet;
use super::route::Submission;
use super::{NEVER_ADMITTED, name_of, parent_of, resource_groups};
use crate::diagnostic::words::{and_list, quote};
use crate::document::Node;
use crate::kube::Kind;
use crate::kube::resource::show;
use crate::placement::words::amount;
use crate::rules::{Context, Reporter};
use crate::workload::Workload;

rule! {
    /// A job needs more than its ClusterQueue can ever hold.
    ///
    /// All its pods are admitted at once, and each role takes one flavor. The most that a flavor holds is its
    /// `nominalQuota`, and what the cohort lends up to `borrowingLimit`. It is a warning when only Kueue's order of
    /// choosing flavors stands in the way.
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
    /// resources: {requests: {cpu: 9}}
    /// ```
    /// ```yaml passes container
    /// resources: {requests: {cpu: 8}}
    /// ```
    id: "kueue/quota",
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
    let Some(ceilings) = Ceilings::of(queue, cx) else {
        let message =
            format!("The cohorts above ClusterQueue {} form a cycle, so {NEVER_ADMITTED}", quote(name_of(queue)));
        report.at(job.place, message).help("Have the `parentName` of one Cohort removed").warning_if(job.is_in_doubt);
        return;
    };
    let sets = PodSet::all(workload, job, cx);
    for group in resource_groups(queue) {
        let mut demands = Demand::all(&sets, group, queue, cx);
        demands.retain(|demand| !demand.flavors.is_empty());
        let Some((demand, taken)) = first_unserved(&demands, &ceilings) else { continue };
        let is_sure = is_hopeless(&demands, &ceilings);
        let outcome = if is_sure { NEVER_ADMITTED } else { "Kueue may never admit the job" };
        let cohort = parent_of(queue).map(|name| format!(", even with what cohort {} lends", quote(name)));
        let message = format!(
            "ClusterQueue {} cannot hold it{}, so {outcome}: {}",
            quote(name_of(queue)),
            cohort.unwrap_or_default(),
            shortages(demand, &taken, &ceilings),
        );
        report
            .at(place(demand, &taken, &ceilings), message)
            .related(job.place, "this puts it in the queue")
            .help("Use fewer or smaller pods, or a queue with more quota")
            .warning_if(!is_sure || job.is_in_doubt || ceilings.is_in_doubt || demands.iter().any(|it| it.is_in_doubt));
        return;
    }
}

fn shortages<'a>(demand: &Demand<'_, 'a>, taken: &Taken<'a>, ceilings: &Ceilings) -> String {
    let shortages = demand.flavors.iter().filter_map(|&flavor| {
        let (name, needed) = demand.excess(flavor, taken, ceilings)?;
        Some(format!(
            "it needs {} of flavor {}, which has {}",
            amount(name, needed),
            quote(flavor),
            show(name, ceilings.get((flavor, name)))
        ))
    });
    and_list(shortages.chain(demand.objections.iter().cloned()))
}

fn place<'a>(demand: &Demand<'_, 'a>, taken: &Taken<'a>, ceilings: &Ceilings) -> Node<'a> {
    let set = demand.set;
    let resource =
        demand.flavors.iter().find_map(|flavor| demand.excess(flavor, taken, ceilings)).unwrap_or_default().0;
    match set.group.replicas.node {
        Some(count) if set.pods > 1 => count,
        _ => set.place_of(resource),
    }
}
