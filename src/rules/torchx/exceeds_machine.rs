use super::{APP, mix_up_note};
use crate::catalog::{Band, Machine};
use crate::diagnostic::words::quote;
use crate::kube::Quantity;
use crate::kube::resource::{self, CPU, MEMORY};
use crate::rules::{Context, Reporter};
use crate::workload::torchx::{Demand, Resource, roles};

rule! {
    /// A TorchX resource asks for more than its own instance type has.
    ///
    /// TorchX requests 100m less than `cpu` and 1024M less than `memMB`. More than the hardware holds is an error. More
    /// than EKS likely leaves for pods is a warning, which most named resources of 16 vCPUs or more get: EKS reserves more
    /// than 100m there. An early table gave Inf2 machines the memory of their accelerators, 32 GiB for the 16 of
    /// `inf2.xlarge`.
    ///
    /// ```yaml fails
    /// {"name": "train", "roles": [{
    ///   "name": "worker", "image": "train:1", "entrypoint": "python",
    ///   "resource": {"cpu": 4, "gpu": 0, "memMB": 31456,
    ///     "capabilities": {"node.kubernetes.io/instance-type": "inf2.xlarge"}}}]}
    /// ```
    /// ```yaml passes
    /// {"name": "train", "roles": [{
    ///   "name": "worker", "image": "train:1", "entrypoint": "python",
    ///   "resource": {"cpu": 4, "gpu": 0, "memMB": 15000,
    ///     "capabilities": {"node.kubernetes.io/instance-type": "inf2.xlarge"}}}]}
    /// ```
    id: "torchx/exceeds-machine",
    severity: Error,
    follows: "TorchX 0.8's Kubernetes scheduler",
    checks: [Kinds(APP, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let fleet = &cx.facts.cluster.fleet;
    for resource in roles(&cx.object).map(|role| Resource::of_role(role, cx.facts.arena)) {
        let Some(machine) = resource.machine() else { continue };
        for demand in &resource.demands {
            let is_device = ![CPU, MEMORY].contains(&demand.name);
            // The cluster's own nodes outrank an estimate, and may offer a GPU several times.
            let is_for_cluster = |is_beyond_hardware: bool| match is_device {
                true => {
                    resource::is_gpu(demand.name)
                        && (!fleet.pools.is_empty() || cx.facts.cluster.assumptions.shares_gpus)
                }
                false => !is_beyond_hardware && !fleet.pools.is_empty(),
            };
            let Some(Band { sure, likely }) = room(&machine, demand.name) else { continue };
            if demand.request > likely && !is_for_cluster(demand.request > sure) {
                let (message, help) = describe(demand, &machine, demand.request > sure, likely);
                let finding = report.at(demand.node, message).help(help).warning_if(demand.request <= sure);
                finding
                    .speaks_for_derived()
                    .related(resource.instance_type.unwrap_or(demand.node), "the instance type");
            }
        }
    }
}

fn room(machine: &Machine, name: &str) -> Option<Band> {
    match name {
        CPU => Some(machine.allocatable().cpu),
        MEMORY => Some(machine.allocatable().memory),
        _ => {
            machine.devices(name).map(|count| Quantity::units(count.into())).map(|all| Band { sure: all, likely: all })
        }
    }
}

/// The message and the help.
fn describe(demand: &Demand, machine: &Machine, is_sure: bool, likely: Quantity) -> (String, String) {
    let (noun, hardware, help) = match demand.name {
        CPU => {
            let whole = machine.vcpus.saturating_sub(1).max(1);
            ("CPUs".to_owned(), machine.cpu(), format!("Set `cpu` to {whole} or less"))
        }
        MEMORY => {
            let mix_up = mix_up_note(demand, machine);
            let help = format!("Set `memMB` to {} or less{mix_up}", Resource::megabytes_requesting(likely));
            ("of memory".to_owned(), machine.memory(), help)
        }
        name if likely.is_zero() => (quote(name), likely, "Remove it, or choose a type that has it".to_owned()),
        name => (quote(name), likely, format!("Ask for {likely} or fewer, and add replicas")),
    };
    let show = |amount| resource::show(demand.name, amount);
    let clash = match is_sure {
        true => format!("has {}, so it would stay Pending", show(hardware)),
        false => format!("likely leaves {} for pods, so it may stay Pending", show(likely)),
    };
    (format!("TorchX requests {} {noun} for each replica, but {} {clash}", show(demand.request), machine.name), help)
}
