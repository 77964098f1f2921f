//! NVIDIA Dynamo's vLLM worker. It takes vLLM's options, and a front end answers the requests.

use super::vllm;
use crate::program::declaration::{Entry, Program, Role, Server};

pub(in crate::program) static PROGRAM: Program = Program {
    title: Some("Dynamo"),
    entries: &[Entry::new("dynamo.vllm")],
    role: Role::Server(Server { listens: None, ..vllm::SERVER }),
    entrypoint: None,
    ..vllm::PROGRAM
};
