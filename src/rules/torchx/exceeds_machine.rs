use super::{APP, mix_up_note};
use crate::catalog::{Band, Machine, is_gpu};
use crate::diagnostic::words::quote;
use crate::kube::Quantity;
use crate::kube::resource::{self, CPU, MEMORY};
use crate::rules::{Context, Finding, Reporter};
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
    gate: Placement,
    follows: "TorchX 0.8's Kubernetes scheduler",
    checks: [Kinds(APP, check)],
    in_recipe: InRecipe::Blocks,
}

fn check(cx: &Context, report: &mut Reporter) {
    let cluster = cx.facts.cluster;
    let has_nodes = !cluster.fleet.pools.is_empty();
    for resource in roles(&cx.object).map(|role| Resource::of_role(role, cx.facts.arena)) {
        let Some((machine, instance_type)) = resource.machine().zip(resource.instance_type) else { continue };
        for demand in &resource.demands {
            let Some(room) = room(&machine, demand.name).filter(|room| demand.request > room.likely) else { continue };
            let is_sure = demand.request > room.sure;
            // The cluster's own nodes outrank an estimate, and may offer one GPU several times.
            let may_be_shared = is_gpu(demand.name) && (has_nodes || cluster.assumptions.shares_gpus);
            if (has_nodes && !is_sure) || (may_be_shared && room.sure.is_positive()) {
                continue;
            }
            let finding = report.at(demand.node, describe(demand, &machine, room)).warning_if(!is_sure);
            finding.supersedes_derived().related(instance_type, "the instance type");
            advise(finding, demand, &machine, room);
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

fn describe(demand: &Demand, machine: &Machine, room: Band) -> String {
    let (noun, hardware) = match demand.name {
        CPU => ("CPUs".to_owned(), machine.cpu()),
        MEMORY => ("of memory".to_owned(), machine.memory()),
        device => (quote(device), room.sure),
    };
    let show = |amount| resource::show(demand.name, amount);
    let clash = match demand.request > room.sure {
        true => format!("has {}, so it would stay Pending", show(hardware)),
        false => format!("likely leaves {} for pods, so it may stay Pending", show(room.likely)),
    };
    format!("TorchX requests {} {noun} for each replica, but {} {clash}", show(demand.request), machine.name)
}

fn advise(finding: &mut Finding, demand: &Demand, machine: &Machine, room: Band) {
    let (field, most, note) = match demand.name {
        CPU => ("cpu", room.likely.holds(Quantity::units(1)), ""),
        MEMORY => ("memMB", Resource::megabytes_requesting(room.likely), mix_up_note(demand, machine)),
        _ => (demand.node.key(), room.likely.holds(Quantity::units(1)), ", and add replicas"),
    };
    if most == 0 {
        finding.help("Choose an instance type that has it; `willrun machines` lists them");
    } else if demand.node.is_written() {
        finding.help(format!("Set {} to {most} or less{note}", quote(field)));
        finding.replacement(format!("Ask for {most}"), false, demand.node, most.to_string());
    } else {
        finding.help(format!("Write the resource out, with a {} of {most} or less", quote(field)));
    }
}
