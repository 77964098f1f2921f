//! TensorFlow Serving.

use crate::program::declaration::{Entry, Program};

pub(in crate::program) static PROGRAM: Program =
    Program { entries: &[Entry::new("tensorflow_model_server")], ..Program::SERVER_BY_NAME };
