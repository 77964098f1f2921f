//! llama.cpp's server.

use crate::program::declaration::{Entry, Program};

pub(in crate::program) static PROGRAM: Program =
    Program { entries: &[Entry::new("llama-server")], ..Program::SERVER_BY_NAME };
