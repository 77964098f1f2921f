use super::at_word;
use crate::document::{self, Lookup, Node};
use crate::rules::{Context, Reporter};
use crate::workload::ray::{KINDS, RayCluster, RayJob, node_resources};

rule! {
    /// A Ray job's entrypoint or a Serve replica needs more CPUs or GPUs than any Ray node has.
    ///
    /// Each runs on one node, so the cluster's total does not help. Ray waits for a larger node without an error.
    ///
    /// ```yaml fails RayJob
    /// entrypointNumGpus: 16
    /// ```
    /// ```yaml passes RayJob
    /// entrypointNumCpus: 1
    /// ```
    id: "runtime/ray-demand",
    severity: Warning,
    follows: "Ray 2.61",
    checks: [Kinds(KINDS, check)],
}

/// Ray's name for a resource, a RayJob's field, and a Serve deployment's option.
const RESOURCES: [(&str, &str, &str); 2] =
    [("CPU", "entrypointNumCpus", "num_cpus"), ("GPU", "entrypointNumGpus", "num_gpus")];

fn check(cx: &Context, report: &mut Reporter) {
    let Some(cluster) = RayCluster::started_by(cx.object) else { return };
    let config = cx.object.spec().get("serveConfigV2").filter(|config| config.text().contains("ray_actor_options"));
    let of_replicas = config.map(largest_replicas).unwrap_or_default();
    for ((resource, field, option), of_replica) in RESOURCES.into_iter().zip(of_replicas) {
        let of_job =
            RayJob::of(cx.object).and_then(|job| job.get(field)).and_then(|node| Some((node, field, node.float()?)));
        let Some((node, name, amount)) = of_job.or(config.map(|config| (config, option, of_replica))) else { continue };
        if let Some(most) = largest_node(cluster, resource).filter(|&most| amount > f64::from(most)) {
            let message = format!(
                "`{name}` asks for more of `{resource}` than the {most} of the largest Ray node, so it waits for ever"
            );
            at_word(report, node, name, message).help("Ask for less, or give one group larger pods");
        }
    }
}

/// The most of each resource that a replica of any deployment asks for.
fn largest_replicas(config: Node) -> [f64; 2] {
    let mut most = [0.0_f64; 2];
    document::read(config.text(), |document| {
        for deployment in document.root.get("applications").items().flat_map(|it| it.get("deployments").items()) {
            for (most, (.., option)) in most.iter_mut().zip(RESOURCES) {
                *most = most.max(deployment.at(&["ray_actor_options", option]).float().unwrap_or_default());
            }
        }
    });
    most
}

/// Absent if a group's size is not known.
fn largest_node(cluster: RayCluster, resource: &str) -> Option<u32> {
    cluster.groups().try_fold(0, |most: u32, group| {
        // Ray finds claimed devices by itself, and a command of the user's may state any size.
        let is_open = group.ray_container().get("resources").has("claims") || group.ray_container().has("args");
        let amount = node_resources(group).ok().filter(|_| !is_open)?.get(resource).copied().unwrap_or_default();
        Some(most.max(u32::try_from(amount).ok()?))
    })
}
