//! NVIDIA Dynamo's SGLang worker. It takes SGLang's options, and a front end answers the requests.

use super::sglang;
use crate::program::declaration::{Entry, Program, Role, Server};

pub(in crate::program) static PROGRAM: Program = Program {
    title: Some("Dynamo"),
    entries: &[Entry::new("dynamo.sglang")],
    role: Role::Server(Server { listens: None, ..sglang::SERVER }),
    entrypoint: None,
    ..sglang::PROGRAM
};
