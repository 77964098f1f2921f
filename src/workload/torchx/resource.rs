//! A role's `resource`, written out or named.

use crate::catalog::{self, Machine, Provider};
use crate::cluster::labels::INSTANCE_TYPE;
use crate::document::{Arena, Lookup, Node};
use crate::kube::Quantity;
use crate::kube::resource::{CPU, EFA, MEMORY, NVIDIA_GPU, OLD_NEURON_DEVICE};

/// TorchX requests this much less than each limit, to leave room for the node's own use.
const HELD_BACK_CPU: Quantity = Quantity::millis(100);
const HELD_BACK_MEGABYTES: u64 = 1024;
/// A named resource has 96% of its machine's memory.
const NAMED_MEGABYTES_PER_GIB: u32 = 983;
const MEGABYTE: Quantity = Quantity::units(1_000_000);

/// One of the amounts that a role asks for.
#[derive(Clone, Copy, Debug)]
pub struct Demand<'a> {
    /// As Kubernetes names it.
    pub name: &'a str,
    pub limit: Quantity,
    pub request: Quantity,
    pub node: Node<'a>,
}

#[derive(Clone, Debug)]
pub struct Resource<'a> {
    pub demands: Vec<Demand<'a>>,
    pub instance_type: Option<Node<'a>>,
}

/// The machine behind a name such as `aws_inf2.xlarge`.
pub fn named_machine(name: &str) -> Option<Machine> {
    catalog::find(name.strip_prefix("aws_")?).filter(|machine| machine.provider == Provider::Aws)
}

impl<'a> Resource<'a> {
    pub fn of_role(role: Node<'a>, arena: Arena<'a>) -> Self {
        let written = role.get("resource");
        let named = written.and_then(|name| Some(spelt_out(name, &named_machine(name.str()?)?, arena)));
        let fields = named.or(written);
        let positive = |node: Node<'a>| Some((node, Quantity::from_node(node).filter(|amount| amount.is_positive())?));
        let demand = |name, node, limit: Quantity, held_back| Demand {
            name,
            limit,
            request: (limit - held_back).max(Quantity::ZERO),
            node,
        };

        let cpu = fields.get("cpu").and_then(positive).map(|(node, cpus)| demand(CPU, node, cpus, HELD_BACK_CPU));
        let memory = fields.get("memMB").and_then(positive).map(|(node, megabytes)| {
            demand(MEMORY, node, MEGABYTE * megabytes.holds(Quantity::units(1)), MEGABYTE * HELD_BACK_MEGABYTES)
        });
        // A device of the GPU's name takes its place.
        let gpus =
            if fields.get("devices").has(NVIDIA_GPU) { None } else { fields.get("gpu").map(|node| (NVIDIA_GPU, node)) };
        let others = fields.get("devices").entries().filter(|device| ![CPU, MEMORY].contains(&device.key()));
        let devices = gpus.into_iter().chain(others.map(|device| (device.key(), device)));
        let devices = devices.filter_map(|(name, node)| Some(demand(name, node, positive(node)?.1, Quantity::ZERO)));
        Self {
            demands: cpu.into_iter().chain(memory).chain(devices).collect(),
            instance_type: fields.get("capabilities").get(INSTANCE_TYPE),
        }
    }

    pub fn demand(&self, name: &str) -> Option<&Demand<'a>> {
        self.demands.iter().find(|demand| demand.name == name)
    }

    pub fn machine(&self) -> Option<Machine> {
        catalog::find(self.instance_type.str()?)
    }

    /// The `memMB` whose request is this many bytes, or just fewer.
    pub fn megabytes_requesting(bytes: Quantity) -> u64 {
        bytes.holds(MEGABYTE) + HELD_BACK_MEGABYTES
    }
}

/// The fields that TorchX's table would have for a machine, with the hardware's figures.
fn spelt_out<'a>(name: Node<'a>, machine: &Machine, arena: Arena<'a>) -> Node<'a> {
    let number = |value: u32| arena.int(name, value.into());
    let device = |resource| Some((resource, number(machine.devices(resource).filter(|&count| count > 0)?)));
    let megabytes = i64::from(machine.memory_mib) * i64::from(NAMED_MEGABYTES_PER_GIB) / 1024;
    arena.map(
        name,
        [
            ("cpu", number(machine.vcpus)),
            ("memMB", arena.int(name, megabytes)),
            ("devices", arena.map(name, [NVIDIA_GPU, OLD_NEURON_DEVICE, EFA].into_iter().filter_map(device))),
            ("capabilities", arena.map(name, [(INSTANCE_TYPE, arena.string(name, machine.name))])),
        ],
    )
}
