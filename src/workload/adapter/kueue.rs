//! How Kueue's integration for a kind works.

use super::Keys;
use crate::kube::Object;
use crate::workload::Group;

#[derive(Clone, Copy)]
pub struct Kueue {
    /// The `metadata` in which it looks for its labels.
    pub metadata: Keys,
    pub unit: Unit,
    /// It holds back each pod with a scheduling gate, where it would suspend another kind.
    pub gates_pods: bool,
    /// Sites often leave the integration off.
    pub is_often_off: bool,
    /// It takes the annotation `elastic-job`.
    pub may_be_elastic: bool,
    /// The name that it gives the chief's pod set, which no other role may have.
    pub reserved_role: Option<&'static str>,
    /// It passes over such an object, whatever its labels.
    pub leaves_alone: fn(&Object<'_>) -> bool,
    /// How many pods it counts in a group.
    pub pods: fn(&Group<'_>) -> u64,
}

/// The least that is admitted at once.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    AllPods,
    /// All, or as many as the annotation `job-min-parallelism` says.
    MinParallelism,
    OneGang,
    /// Kueue then reads the pod, and not its template.
    OnePod,
}

impl Kueue {
    /// It suspends the object until all its pods are admitted.
    pub const SUSPENDS: Self = Self {
        metadata: &["metadata"],
        unit: Unit::AllPods,
        gates_pods: false,
        is_often_off: false,
        may_be_elastic: false,
        reserved_role: None,
        leaves_alone: |_| false,
        pods: |group| group.replicas.now,
    };

    pub const GATES_PODS: Self = Self { gates_pods: true, ..Self::SUSPENDS };
}
