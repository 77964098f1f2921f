//! Machines and their accelerators.
