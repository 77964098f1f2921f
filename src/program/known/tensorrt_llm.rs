//! TensorRT-LLM's server.

use crate::program::declaration::{Entry, Program};

pub(in crate::program) static PROGRAM: Program =
    Program { entries: &[Entry::new("trtllm-serve")], ..Program::SERVER_BY_NAME };
