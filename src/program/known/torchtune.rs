//! torchtune's `tune run`, which hands its options to torchrun.

use super::torchrun;
use crate::program::declaration::{Entry, Program};

pub(in crate::program) static PROGRAM: Program = Program {
    entries: &[Entry::new("tune").then("run")],
    options: &[torchrun::OPTIONS],
    uses_argparse: true,
    doubt: |_, command| command.options().all().next().is_none().then_some("unless the recipe runs without torchrun"),
    role: torchrun::ROLE,
    ..Program::DEFAULT
};
