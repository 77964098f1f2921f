//! Jupyter's servers.

use crate::program::declaration::{Entry, PortVariable, Program, Reads};

pub(in crate::program) static PROGRAM: Program = Program {
    entries: &[Entry::new("jupyter")],
    port_variable: Some(PortVariable {
        service: "jupyter",
        name: "JUPYTER_PORT",
        reads: Reads::WithoutPortOption,
        since: (0, 0),
    }),
    ..Program::DEFAULT
};
