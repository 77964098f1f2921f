//! Field tables and their check.

use crate::document::{Node, Unreadable};
use crate::kube::{KubernetesVersion, Object};

pub const OLDEST_KUBERNETES: KubernetesVersion = KubernetesVersion(31);
pub const NEWEST_KUBERNETES: KubernetesVersion = KubernetesVersion(34);

pub struct Fault<'a> {
    pub node: Node<'a>,
}

pub struct Inspection<'a> {
    pub faults: Vec<Fault<'a>>,
    /// The pod templates that the schema shows, for a kind that has no adapter.
    pub pod_templates: Vec<Node<'a>>,
    /// False when no such version of the kind is served. Its fields then mean nothing, and no other rule runs.
    pub is_served: bool,
}

/// Our tables for one release of Kubernetes, and the CRDs that the user gave.
pub struct Schemas {
    pub version: KubernetesVersion,
}

impl Schemas {
    pub fn new(version: KubernetesVersion) -> Self {
        Self { version }
    }

    pub fn add_definition(&mut self, _definition: &Object<'_>) -> Result<(), Unreadable> {
        Ok(())
    }

    /// `None` when there is no schema for the kind.
    pub fn inspect<'a>(&'a self, _object: &Object<'a>) -> Option<Inspection<'a>> {
        None
    }
}
