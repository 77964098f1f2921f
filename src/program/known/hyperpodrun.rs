//! SageMaker HyperPod's launcher, which stands in for torchrun. Its own further options are not public.

use super::torchrun;
use crate::program::declaration::{Entry, Program};

pub(in crate::program) static PROGRAM: Program = Program {
    entries: &[Entry::new("hyperpodrun")],
    options: &[torchrun::OPTIONS],
    uses_argparse: true,
    role: torchrun::ROLE,
    ..Program::DEFAULT
};
