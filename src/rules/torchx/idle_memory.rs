use super::{APP, mix_up_note};
use crate::kube::resource::{CPU, MEMORY};
use crate::rules::{Context, Reporter};
use crate::workload::torchx::{Resource, roles};

rule! {
    /// A TorchX resource takes all of a machine's CPUs, but half of its memory or less.
    ///
    /// No other job can use the rest, and the role is killed at a limit far below what the machine has. An early table
    /// did this to the larger Inf2 machines, by giving them the memory of their accelerators.
    ///
    /// ```yaml fails
    /// {"name": "train", "roles": [{
    ///   "name": "worker", "image": "train:1", "entrypoint": "python",
    ///   "resource": {"cpu": 8, "gpu": 0, "memMB": 8000,
    ///     "capabilities": {"node.kubernetes.io/instance-type": "g5.2xlarge"}}}]}
    /// ```
    /// ```yaml passes
    /// {"name": "train", "roles": [{
    ///   "name": "worker", "image": "train:1", "entrypoint": "python",
    ///   "resource": {"cpu": 8, "gpu": 0, "memMB": 30000,
    ///     "capabilities": {"node.kubernetes.io/instance-type": "g5.2xlarge"}}}]}
    /// ```
    id: "torchx/idle-memory",
    severity: Warning,
    gate: Operator,
    follows: "TorchX 0.8's Kubernetes scheduler",
    checks: [Kinds(APP, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    for resource in roles(&cx.object).map(|role| Resource::of_role(role, cx.facts.arena)) {
        let (Some(machine), Some(cpu), Some(memory)) =
            (resource.machine(), resource.demand(CPU), resource.demand(MEMORY))
        else {
            continue;
        };
        if cpu.limit != machine.cpu() || memory.limit * 2 > machine.memory() {
            continue;
        }
        let message = format!(
            "The role takes all {} CPUs of {} but is limited to {} of its {} of memory, so the rest lies idle",
            machine.vcpus,
            machine.name,
            memory.limit.as_bytes(),
            machine.memory().as_bytes()
        );
        let most = Resource::megabytes_requesting(machine.allocatable().memory.likely);
        let help = format!("Raise `memMB` towards {most}{}", mix_up_note(memory, &machine));
        report.at(memory.node, message).help(help).related(cpu.node, "every CPU");
    }
}
