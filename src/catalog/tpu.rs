//! The TPU slices that GKE offers. Where Google's xpk and Ray differ on a topology, it is valid if either lists it.

use crate::document::{Children, Lookup, Node};
use crate::kube::resource::TPU;
use crate::kube::{Amount, Pod, Quantity};

pub const ACCELERATOR_LABEL: &str = "cloud.google.com/gke-tpu-accelerator";
pub const TOPOLOGY_LABEL: &str = "cloud.google.com/gke-tpu-topology";
/// On a pod, names the part of a larger slice that it runs on.
pub const SUB_SLICE_ANNOTATION: &str = "cloud.google.com/gke-tpu-slice-topology";

/// Every host of a slice of several hosts has this many chips.
const CHIPS_A_HOST: u64 = 4;
const SMALL_2D: &[&str] = &["1x1", "2x2", "2x4"];
const ALL_2D: &[&str] = &["1x1", "2x2", "2x4", "4x4", "4x8", "8x8", "8x16", "16x16"];
const SMALL_3D: &[&str] = &["2x2x1", "2x2x2", "2x2x4", "2x4x4"];
const SMALL_3D_OR_ONE: &[&str] = &["1x1x1", "2x2x1", "2x2x2", "2x2x4", "2x4x4"];
const V3_SLICES: &[&str] = &["4x4", "4x8", "8x8", "8x16", "16x16", "16x32", "32x32"];

#[derive(Clone, Copy, Debug)]
pub struct Generation {
    /// The value of the accelerator label.
    pub label: &'static str,
    /// Ray's name for it, and its cores a chip. Absent where Ray's autoscaler does not know the label.
    pub in_ray: Option<(&'static str, i128)>,
    /// The topologies that are not made of cubes.
    pub listed: &'static [&'static str],
    pub cubes: Option<Cubes>,
}

/// Topologies of three sides that are multiples of 4, so made of cubes of 64 chips.
#[derive(Clone, Copy, Debug)]
pub struct Cubes {
    pub most: u64,
    /// The sides must rise, unless each is within its bound here.
    any_order_within: [u64; 3],
}

const fn cubes(most: u64, any_order_within: [u64; 3]) -> Option<Cubes> {
    Some(Cubes { most, any_order_within })
}

pub const GENERATIONS: &[Generation] = &[
    Generation { label: "tpu-v3-device", in_ray: None, listed: &["2x2"], cubes: None },
    Generation { label: "tpu-v3-slice", in_ray: None, listed: V3_SLICES, cubes: None },
    Generation { label: "tpu-v4-lite-device", in_ray: None, listed: &["2x2"], cubes: None },
    Generation { label: "tpu-v4-podslice", in_ray: Some(("v4", 2)), listed: SMALL_3D, cubes: cubes(64, [256; 3]) },
    Generation { label: "tpu-v5-lite-device", in_ray: Some(("v5litepod", 1)), listed: SMALL_2D, cubes: None },
    Generation { label: "tpu-v5-lite-podslice", in_ray: Some(("v5litepod", 1)), listed: ALL_2D, cubes: None },
    Generation { label: "tpu-v5p-slice", in_ray: Some(("v5p", 2)), listed: SMALL_3D, cubes: cubes(140, [16, 16, 24]) },
    Generation { label: "tpu-v6e-slice", in_ray: Some(("v6e", 1)), listed: ALL_2D, cubes: None },
    Generation { label: "tpu7", in_ray: None, listed: SMALL_3D_OR_ONE, cubes: cubes(4, [0; 3]) },
    Generation { label: "tpu7x", in_ray: Some(("v7x", 2)), listed: SMALL_3D_OR_ONE, cubes: cubes(144, [16, 24, 24]) },
];

impl Generation {
    pub fn find(label: &str) -> Option<Self> {
        GENERATIONS.iter().copied().find(|generation| generation.label == label)
    }

    pub fn has(self, topology: &str) -> bool {
        self.listed.contains(&topology) || self.cubes.is_some_and(|cubes| cubes.have(topology))
    }

    /// Smallest first. Of those made of cubes, only the ones whose sides rise.
    pub fn topologies(self) -> Vec<String> {
        let mut all: Vec<_> = self.listed.iter().map(|&topology| topology.to_owned()).collect();
        for cubes in 1..=self.cubes.map_or(0, |cubes| cubes.most) {
            for a in (1..).take_while(|a| a * a * a <= cubes) {
                let rising = (a..).take_while(|b| a * b * b <= cubes).filter(|b| cubes % (a * b) == 0);
                all.extend(rising.map(|b| format!("{}x{}x{}", 4 * a, 4 * b, 4 * cubes / (a * b))));
            }
        }
        all.retain(|topology| self.has(topology));
        all
    }

    /// The chips that a host of this topology may have. Empty if there is no such topology.
    pub fn chips_a_host(self, topology: &str) -> &'static [u64] {
        match topology {
            _ if !self.has(topology) => &[],
            "1x1" | "1x1x1" => &[1],
            // One machine of eight chips, or two of four where slices can have several hosts.
            "2x4" if self.has("4x4") => &[CHIPS_A_HOST, 8],
            "2x4" => &[8],
            _ => &[CHIPS_A_HOST],
        }
    }
}

impl Cubes {
    fn have(self, topology: &str) -> bool {
        let Some(&[a, b, c]) = sides(topology).as_deref() else { return false };
        let is_within = [a, b, c].iter().zip(self.any_order_within).all(|(&side, bound)| side <= bound);
        [a, b, c].iter().all(|side| side % 4 == 0 && *side <= 256)
            && a * b * c <= 64 * self.most
            && (is_within || [a, b, c].is_sorted())
    }
}

/// The chips of a topology such as `2x2x4`. Absent if it is not written as one.
pub fn chips(topology: &str) -> Option<u64> {
    sides(topology)?.into_iter().try_fold(1, u64::checked_mul)
}

fn sides(topology: &str) -> Option<Vec<u64>> {
    let side = |text: &str| if text.starts_with(['0', '+']) { None } else { text.parse().ok() };
    topology.split('x').map(side).collect::<Option<Vec<_>>>().filter(|sides| matches!(sides.len(), 2 | 3))
}

/// What a pod says of the TPUs that it wants.
pub struct TpuRequest<'p, 'a>(pub &'p Pod<'a>);

impl<'a> TpuRequest<'_, 'a> {
    /// The first container's ask for chips, and the whole pod's count.
    pub fn chips(&self) -> Option<(Amount<'a>, u64)> {
        let mut asks = self.0.containers.iter().filter_map(|container| container.effective_request(TPU));
        let first = asks.find(|ask| ask.quantity.is_positive())?;
        Some((first, self.0.requests().get(TPU)?.holds(Quantity::units(1))))
    }

    /// The slice that the pod is part of. Absent with a wrong topology or count of chips, which is the mistake then.
    pub fn slice(&self) -> Option<Slice<'a>> {
        let topology = self.0.annotation(SUB_SLICE_ANNOTATION).or_else(|| self.topology())?;
        let (chips, (_, chips_a_pod)) = topology.str().and_then(chips).zip(self.chips())?;
        let of_host = self.generation().zip(self.topology()).map(|(known, node)| known.chips_a_host(node.text()));
        let pods = (chips / chips_a_pod.max(1)).max(1);
        of_host.is_none_or(|counts| counts.contains(&chips_a_pod)).then_some(Slice {
            topology,
            chips,
            chips_a_pod,
            pods,
        })
    }

    pub fn accelerator(&self) -> Option<Node<'a>> {
        self.only_value(ACCELERATOR_LABEL)
    }

    pub fn generation(&self) -> Option<Generation> {
        Generation::find(self.accelerator().str()?)
    }

    pub fn topology(&self) -> Option<Node<'a>> {
        self.only_value(TOPOLOGY_LABEL)
    }

    /// Whether the pod's selector or its required affinity mentions a label.
    pub fn selects_by(&self, label: &str) -> bool {
        self.0.get("nodeSelector").has(label) || self.terms().any(|term| requirement(term, label).is_some())
    }

    /// The value that a label must have, where the pod leaves no choice.
    fn only_value(&self, label: &str) -> Option<Node<'a>> {
        self.0
            .get("nodeSelector")
            .get(label)
            .or_else(|| only(requirement(only(self.terms())?, label)?.get("values").items()))
    }

    fn terms(&self) -> Children<'a> {
        let required = ["nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution", "nodeSelectorTerms"];
        self.0.get("affinity").at(&required).items()
    }
}

fn only(mut items: Children<'_>) -> Option<Node<'_>> {
    if items.len() == 1 { items.next() } else { None }
}

fn requirement<'a>(term: Node<'a>, label: &str) -> Option<Node<'a>> {
    let is_it = |item: &Node<'_>| item.get("key").str() == Some(label) && item.get("operator").str() == Some("In");
    term.get("matchExpressions").items().find(is_it)
}

pub struct Slice<'a> {
    pub topology: Node<'a>,
    pub chips: u64,
    pub chips_a_pod: u64,
    /// One on each host.
    pub pods: u64,
}
