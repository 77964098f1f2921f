//! One file for each command, with its flags.

pub mod check;
pub mod plan;
pub mod rules;
