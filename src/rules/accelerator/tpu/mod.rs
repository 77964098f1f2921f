//! TPU slices on GKE, for a pod of any workload.

pub(super) mod chips;
pub(super) mod selector;
pub(super) mod topology;
