//! Kubeflow's training jobs, and the kinds that only Arena sends.

pub mod arena;
mod chief;
mod dialect;
mod elastic;
mod mpi;
mod roles;

pub use chief::LivePods;
pub use dialect::{Dialect, Role};
pub use roles::elastic_range;

use super::Workload;
use crate::cluster::Facts;
use crate::kube::{Kind, Object};

pub(super) fn adapt<'a>(object: Object<'a>, facts: Facts<'a>) -> Option<Workload<'a>> {
    Some(match Dialect::of(&object) {
        Some(dialect) => roles::adapt(object, dialect, facts.arena),
        None if object.is(Kind::MpiJob) => mpi::adapt_flat(object, facts.arena),
        None => elastic::adapt(object),
    })
}
