//! The node that a machine type makes.

use super::labels::INSTANCE_TYPE;
use super::{Coverage, Label, Shape, Supply};
use crate::catalog::{self, Allocatable, Band, Machine, Provider};
use crate::kube::Quantity;
use crate::kube::resource::{CPU, MEMORY, PODS};

impl Shape {
    /// When only the type is known, and nothing of the kubelet on it.
    pub fn of_machine(machine: &Machine) -> Self {
        let mut shape = Self { machine: Some(machine.name.to_owned()), coverage: Coverage::Devices, ..Self::default() };
        shape.set_cpu_and_memory(machine.allocatable());
        if let Some(pods) = machine.max_pods {
            shape.set_supply(PODS, Supply { most: Quantity::MAX, likely: Quantity::units(pods.into()) });
        }
        for name in machine.device_resources() {
            match machine.devices(name) {
                Some(0) => {}
                Some(count) => shape.set_supply(name, Supply::exactly(Quantity::units(count.into()))),
                None => shape.set_supply(name, Supply::UNKNOWN),
            }
        }
        shape.copy_labels(machine, [INSTANCE_TYPE, "kubernetes.io/arch"]);
        if machine.provider == Provider::Google {
            shape.copy_labels(machine, ["cloud.google.com/gke-accelerator", "cloud.google.com/gke-tpu-accelerator"]);
        }
        shape
    }

    /// A type that the catalog lacks may hold anything.
    pub fn of_unknown_type(name: &str) -> Self {
        let labels = [(INSTANCE_TYPE.to_owned(), Label::Is(name.to_owned()))].into();
        Self { machine: Some(name.to_owned()), labels, ..Self::default() }
    }

    pub(super) fn set_supply(&mut self, name: &str, supply: Supply) {
        self.allocatable.insert(name.to_owned(), supply);
    }

    pub(super) fn set_cpu_and_memory(&mut self, Allocatable { cpu, memory }: Allocatable) {
        for (name, Band { sure, likely }) in [(CPU, cpu), (MEMORY, memory)] {
            self.set_supply(name, Supply { most: sure, likely });
        }
    }

    /// Takes over what the machine's type says under these keys.
    pub(super) fn copy_labels<'k>(&mut self, machine: &Machine, keys: impl IntoIterator<Item = &'k str>) {
        for key in keys {
            let label = match machine.label(key) {
                catalog::Label::Is(value) => Label::Is(value.into_owned()),
                catalog::Label::OneOf(values) => Label::OneOf(values.into_iter().map(str::to_owned).collect()),
                catalog::Label::Absent => Label::Absent,
                catalog::Label::Unknown => continue,
            };
            self.labels.insert(key.to_owned(), label);
        }
    }
}
