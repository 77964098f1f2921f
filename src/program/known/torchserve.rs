//! TorchServe.

use crate::program::declaration::{Entry, Program, Role, Server};

pub(in crate::program) static PROGRAM: Program = Program {
    entries: &[Entry::new("torchserve")],
    role: Role::Server(Server { image_word: Some("torchserve"), ..Server::DEFAULT }),
    ..Program::SERVER_BY_NAME
};
