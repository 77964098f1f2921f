//! TorchX's AppDef, as JSON. The pods that are made of it go through every other family too.

mod exceeds_machine;
mod idle_memory;
mod incomplete;
mod malformed;
mod name;

use crate::catalog::Machine;
use crate::kube::{Kind, Quantity};
use crate::workload::torchx::Demand;

pub(super) static RULES: &[&super::Rule] =
    &[&malformed::RULE, &incomplete::RULE, &name::RULE, &exceeds_machine::RULE, &idle_memory::RULE];

const APP: &[Kind] = &[Kind::TorchxApp];

/// A sentence to add to the help, if `memMB` is about what the machine's accelerators hold together.
fn mix_up_note(memory: &Demand<'_>, machine: &Machine) -> &'static str {
    let mebibytes =
        machine.accelerator.and_then(|devices| Some(i64::from(devices.count?) * i64::from(devices.memory_mib?)));
    let is_about = |total: Quantity| (total.share(9, 10)..=total).contains(&memory.limit);
    match mebibytes.map(Quantity::mebibytes) {
        Some(total) if is_about(total) && total != machine.memory() => {
            ". This figure looks like the accelerators' memory, not the host's"
        }
        _ => "",
    }
}
