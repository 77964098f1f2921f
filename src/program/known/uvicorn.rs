//! The Uvicorn web server.

use crate::program::declaration::{Entry, PortVariable, Program, Reads};

pub(in crate::program) static PROGRAM: Program = Program {
    entries: &[Entry::new("uvicorn")],
    port_variable: Some(PortVariable {
        service: "uvicorn",
        name: "UVICORN_PORT",
        reads: Reads::WithoutPortOption,
        since: (0, 0),
    }),
    ..Program::DEFAULT
};
