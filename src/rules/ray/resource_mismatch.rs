use crate::catalog::is_neuron;
use crate::diagnostic::words::quote;
use crate::document::{Lookup, Node};
use crate::kube::Quantity;
use crate::rules::{Context, Reporter};
use crate::workload::ray::{KINDS, RayCluster, RayGroup, is_mig_slice, node_resources, start_option};

rule! {
    /// A group's nodes do not offer Ray what the manifest, or the autoscaler, takes them to.
    ///
    /// KubeRay skips an amount that is not a quantity. In a group's `resources` it reads `cpu` and `nvidia.com/gpu` as
    /// CPUs and GPUs, where the autoscaler knows only `CPU` and `GPU`. Nor does the autoscaler see MIG slices or Neuron
    /// cores in a container's limits, so it starts no such node for a task that needs one.
    ///
    /// ```yaml fails RayCluster
    /// headGroupSpec: {rayStartParams: {num-cpus: null}, resources: {cpu: "0"}}
    /// ```
    /// ```yaml passes RayCluster
    /// headGroupSpec: {rayStartParams: {num-cpus: null}, resources: {CPU: "0"}}
    /// ```
    id: "ray/resource-mismatch",
    severity: Warning,
    gate: Start,
    follows: "KubeRay 1.7 and the autoscaler of Ray 2.61",
    checks: [Kinds(KINDS, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let Some(cluster) = RayCluster::started_by(cx.object) else { return };
    for group in cluster.groups() {
        for entry in group.get("resources").entries().filter(|entry| entry.str().is_some()) {
            if Quantity::parse(entry.text()).is_none() {
                let (name, amount) = (quote(entry.key()), entry.describe());
                report
                    .at(entry, format!("{name} is {amount}, which is not a quantity, so KubeRay leaves it out"))
                    .help("Write one such as \"4\" or \"16Gi\"");
            } else if cluster.autoscales() {
                check_name(entry, group, report);
            }
        }
        if cluster.autoscales() && !group.is_head {
            check_devices(group, report);
        }
    }
}

fn check_name(entry: Node, group: RayGroup, report: &mut Reporter) {
    let meant = match start_option(entry.key()) {
        "num-cpus" => "CPU",
        "num-gpus" => "GPU",
        "memory" => "memory",
        _ => return,
    };
    if entry.key() != meant && node_resources(group).is_ok() {
        let message = format!(
            "The nodes offer {} as `{meant}`, but the autoscaler does not, so it may start the wrong nodes",
            quote(entry.key()),
        );
        report.at_key(entry, message).help(format!("Write `{meant}`"));
    }
}

fn check_devices(group: RayGroup, report: &mut Reporter) {
    let unseen = group.container_resources("limits").entries().find_map(|limit| {
        let in_ray = match limit.key() {
            name if is_mig_slice(name) => "GPU",
            name if is_neuron(name) => "neuron_cores",
            _ => return None,
        };
        Quantity::from_node(limit)?.is_positive().then_some((limit, in_ray))
    });
    if let Some((limit, in_ray)) = unseen
        && node_resources(group).is_ok_and(|resources| !resources.contains_key(in_ray))
    {
        let (device, group) = (quote(limit.key()), group.title());
        let message = format!(
            "The autoscaler does not count {device}, so it never grows {group} for a task that needs `{in_ray}`"
        );
        let help = match in_ray {
            "GPU" => "State the count in the start parameter `num-gpus`, or as `GPU` in the group's `resources`",
            _ => "State the count of cores as the custom resource `neuron_cores`",
        };
        report.at_key(limit, message).help(help);
    }
}
