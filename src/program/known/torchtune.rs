//! torchtune's `tune run`, which hands its options to torchrun.

use super::torchrun;
use crate::program::declaration::{Entry, Program};

pub(in crate::program) static PROGRAM: Program = Program {
    entries: &[Entry::new("tune").then("run")],
    options: &[torchrun::OPTIONS],
    role: torchrun::ROLE,
    ..Program::DEFAULT
};
