use super::REFUSED;
use crate::diagnostic::words::quote;
use crate::document::Lookup;
use crate::kube::Kind;
use crate::kube::resource::CPU;
use crate::rules::{Context, Reporter};
use crate::workload::{Group, Workload};

rule! {
    /// A Volcano Job's NUMA or network topology cannot be applied.
    ///
    /// A task with a `topologyPolicy` must request whole CPUs in every container, init containers too. Limits stand
    /// in only where a container has no requests at all. A `networkTopology` gives its tier by number or by name.
    ///
    /// ```yaml fails VolcanoJob
    /// networkTopology: {highestTierAllowed: 1, highestTierName: rack}
    /// ```
    /// ```yaml passes VolcanoJob
    /// networkTopology: {highestTierName: rack}
    /// ```
    id: "volcano/topology",
    severity: Error,
    gate: Operator,
    follows: "Volcano 1.15",
    checks: [Workload(check)],
}

fn check(workload: &Workload, cx: &Context, report: &mut Reporter) {
    if !cx.object.is(Kind::VolcanoJob) {
        return;
    }
    let partitions = workload.groups.iter().filter_map(|group| group.node.get("partitionPolicy"));
    for topology in cx.object.spec().into_iter().chain(partitions).filter_map(|holder| holder.get("networkTopology")) {
        if topology.has("highestTierAllowed") && topology.get("highestTierName").filled().is_some() {
            report
                .at_field(
                    topology,
                    "highestTierName",
                    format!("The tier is given both by number and by name, so {REFUSED}"),
                )
                .help("Keep one of `highestTierAllowed` and `highestTierName`");
        }
    }
    workload.groups.iter().for_each(|group| check_whole_cpus(group, report));
}

fn check_whole_cpus(group: &Group, report: &mut Reporter) {
    let Some(policy) = group.node.get("topologyPolicy").filter(|p| p.filled().is_some_and(|p| p != "none")) else {
        return;
    };
    for container in &group.pod.containers {
        let cpus = if container.requests.is_empty() { &container.limits } else { &container.requests }.get(CPU);
        if cpus.is_none_or(|cpus| !cpus.quantity.is_whole() || cpus.quantity.is_zero()) {
            let amount = cpus.map_or("no".to_owned(), |cpus| cpus.quantity.to_string());
            let asked = format!("Container {} requests {amount} CPUs", quote(container.name));
            let message = format!("{asked}, but a `topologyPolicy` needs whole ones, so {REFUSED}");
            match cpus {
                Some(cpus) => report.at(cpus.node, message),
                None => report.at_field(container.node, "resources", message),
            }
            .related(policy, "the policy")
            .help("Request a whole number of CPUs");
        }
    }
}
