//! Machine types and their accelerators. A type that is not here is unknown, which is never a fault.

mod allocatable;
mod labels;
mod machine;
mod search;
mod table;
pub mod tpu;

pub use allocatable::{Allocatable, Band, Reservation};
pub use labels::Label;
pub use machine::{Accelerator, Architecture, Machine, Provider, Vendor};
pub use search::{AcceleratorEntry, AllocatableEntry, MachineEntry, MachineList, MachineQuery, search};
pub use table::{all, closest, find, of_family, of_provider};
