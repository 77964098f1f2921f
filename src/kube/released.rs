//! Released names of `resource` whose items have moved.

pub use crate::catalog::{is_accelerator, is_gpu, is_neuron};
