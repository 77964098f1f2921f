//! ColossalAI's launcher, which is built on torchrun.

use super::torchrun;
use crate::program::declaration::{Entry, Program};
use crate::program::meaning::Meaning::*;
use crate::program::meaning::Opt;

pub(in crate::program) static PROGRAM: Program = Program {
    entries: &[Entry::new("colossalai").then("run")],
    options: &[torchrun::OPTIONS, &[Opt::value("num-nodes").means(Nodes)]],
    role: torchrun::ROLE,
    ..Program::DEFAULT
};
