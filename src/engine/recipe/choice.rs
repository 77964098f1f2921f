//! The smallest machine that suits a pod.

use std::collections::BTreeMap;

use super::wishes::Wishes;
use crate::catalog::{self, Architecture, Band, Machine, Provider, Vendor, is_accelerator};
use crate::document::Lookup;
use crate::kube::resource::{CPU, EFA, EPHEMERAL_STORAGE, MEMORY};
use crate::kube::{Pod, Quantity};

/// General families that most regions have, the cheaper first. Others are chosen only when none of these will do.
const USUAL_FAMILIES: [&str; 20] = [
    "c6i", "m6i", "r6i", "c7i", "m7i", "r7i", "c7g", "m7g", "r7g", "g4dn", "g5", "g6", "g6e", "p4d", "p4de", "p5",
    "p5en", "inf2", "trn1", "inf1",
];
/// What runs on a node of EKS before any job: its DaemonSets, and perhaps CoreDNS.
const SYSTEM_PODS: u32 = 5;

/// What one pod needs of a machine.
pub(super) struct Need<'a> {
    pub requests: BTreeMap<&'a str, Quantity>,
    /// Host ports or anti-affinity keep its like off its node.
    is_solitary: bool,
    is_arm_build: bool,
    /// Of the two kinds of Neuron build, one runs only on Inf1 and the other only on later chips.
    is_inf1_build: bool,
}

impl<'a> Need<'a> {
    pub fn of(pod: &Pod<'a>) -> Self {
        let has_token = |tokens: &[&str]| {
            let images = pod.regular_containers().filter_map(|container| container.image());
            images.flat_map(|image| image.tokens()).any(|token| tokens.contains(&token))
        };
        let mut ports = pod.containers.iter().flat_map(|container| container.get("ports").items());
        let shuns = pod.spec.at(&["affinity", "podAntiAffinity", "requiredDuringSchedulingIgnoredDuringExecution"]);
        let mut requests = pod.requests();
        requests.retain(|_, amount| amount.is_positive());
        Self {
            requests,
            is_solitary: !shuns.items().is_empty()
                || ports.any(|port| port.has("hostPort") || pod.get("hostNetwork").is_true()),
            is_arm_build: has_token(&["arm64", "aarch64", "graviton"]),
            is_inf1_build: has_token(&["neuron"]) && !has_token(&["neuronx"]),
        }
    }

    pub fn wants_efa(&self) -> bool {
        self.requests.contains_key(EFA)
    }

    pub fn disk(&self) -> Quantity {
        self.requests.get(EPHEMERAL_STORAGE).copied().unwrap_or_default()
    }

    /// The machine, and how many such pods each one holds. One that may be too tight comes only if no other does.
    pub fn smallest_machine(&self, wishes: &Wishes<'_>, only: Option<&str>) -> Option<(Machine, u64)> {
        let is_allowed = |machine: &Machine| only.is_none_or(|name| name == machine.name) && wishes.allow(machine);
        let allowed: Vec<_> = catalog::of_provider(Provider::Aws).filter(is_allowed).collect();
        let smallest = |figure: fn(Band) -> Quantity| {
            let with_room = allowed.iter().map(|machine| (*machine, self.pods_on(machine, figure)));
            with_room.filter(|&(_, pods)| pods > 0).min_by_key(|(machine, _)| self.rank(machine))
        };
        smallest(|band| band.likely).or_else(|| smallest(|band| band.sure))
    }

    fn pods_on(&self, machine: &Machine, figure: fn(Band) -> Quantity) -> u64 {
        let allocatable = machine.allocatable_with(machine.default_reservation());
        let by_resource = self.requests.iter().filter_map(|(&name, &each)| match name {
            CPU => Some(figure(allocatable.cpu).holds(each)),
            MEMORY => Some(figure(allocatable.memory).holds(each)),
            _ if name == EFA || is_accelerator(name) => {
                Some(Quantity::units(machine.devices(name).unwrap_or(0).into()).holds(each))
            }
            _ => None,
        });
        let slots = if self.is_solitary {
            1
        } else {
            machine.max_pods.unwrap_or(0).min(110).saturating_sub(SYSTEM_PODS).max(1)
        };
        by_resource.fold(slots.into(), u64::min)
    }

    /// Lower is better.
    fn rank(&self, machine: &Machine) -> impl Ord + use<> {
        let suits_build = (machine.architecture == Architecture::Arm64) == self.is_arm_build
            && (machine.vendor() != Some(Vendor::Aws) || (machine.family() == "inf1") == self.is_inf1_build);
        let has_idle_devices = machine
            .vendor()
            .is_some_and(|vendor| self.requests.keys().all(|name| Vendor::of_resource(name) != Some(vendor)));
        let place = USUAL_FAMILIES.iter().position(|family| *family == machine.family());
        let is_usual = place.is_some() && !machine.name.contains("metal") && !machine.name.ends_with(".medium");
        let drawbacks =
            [!suits_build, machine.is_retired || machine.name.starts_with("mac"), has_idle_devices, !is_usual];
        (drawbacks, machine.accelerator_count(), machine.vcpus, machine.memory_mib, place)
    }
}
