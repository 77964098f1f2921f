//! NVIDIA's Triton Inference Server.

use crate::program::declaration::{Entry, Program, Role, Server};

pub(in crate::program) static PROGRAM: Program = Program {
    entries: &[Entry::new("tritonserver")],
    role: Role::Server(Server { image_word: Some("tritonserver"), ..Server::DEFAULT }),
    ..Program::SERVER_BY_NAME
};
