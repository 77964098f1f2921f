//! Hugging Face's Text Embeddings Inference.

use crate::program::declaration::{Entry, Program};

pub(in crate::program) static PROGRAM: Program =
    Program { entries: &[Entry::new("text-embeddings-router")], ..Program::SERVER_BY_NAME };
