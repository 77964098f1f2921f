//! MLflow's command line.

use crate::program::declaration::{Entry, PortVariable, Program, Reads};

pub(in crate::program) static PROGRAM: Program = Program {
    entries: &[Entry::new("mlflow")],
    port_variable: Some(PortVariable {
        service: "mlflow",
        name: "MLFLOW_PORT",
        reads: Reads::WithoutPortOption,
        since: (0, 0),
    }),
    ..Program::DEFAULT
};
