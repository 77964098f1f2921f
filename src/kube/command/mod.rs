//! The released paths of what is now the `program` layer.
#![doc(hidden)]

mod released;

pub use released::*;
