//! Kubeflow's training jobs, and the kinds that only Arena sends.

pub mod arena;
mod dialect;
mod elastic;
mod kinds;
mod mpi;
mod roles;

pub use super::live_pods::LivePods;
pub use dialect::{Dialect, Role};
pub(super) use elastic::ELASTIC_JOB;
pub(super) use kinds::{JAX_JOB, MX_JOB, PADDLE_JOB, PYTORCH_JOB, TF_JOB, XGBOOST_JOB};
pub(super) use mpi::MPI_JOB;
pub use roles::elastic_range;
