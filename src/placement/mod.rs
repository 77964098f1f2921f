//! Which pods fit where, and why not.

use serde::Serialize;

use crate::cluster::Facts;
use crate::workload::Workload;

/// It refers to groups and pools by index, and borrows nothing.
pub struct Placement {}

/// A placement as `plan` shows it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct PlacementPlan {
    pub fits: bool,
    pub placed: u64,
}

pub fn place(_workload: &Workload<'_>, _facts: Facts<'_>) -> Option<Placement> {
    None
}

/// `None` when no nodes are known.
pub fn plan(_workload: &Workload<'_>, _facts: Facts<'_>) -> Option<PlacementPlan> {
    None
}
