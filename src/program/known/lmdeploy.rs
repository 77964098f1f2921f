//! LMDeploy's server.

use crate::program::declaration::{Entry, Program};

pub(in crate::program) static PROGRAM: Program =
    Program { entries: &[Entry::new("lmdeploy").then("serve")], ..Program::SERVER_BY_NAME };
