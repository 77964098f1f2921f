//! The programs that willrun knows. To add one, write its file with a `PROGRAM`, and name the file in the list.

use std::sync::LazyLock;

use super::base_name;
use super::declaration::{Entry, PortVariable, Program};

macro_rules! programs {
    ($($file:ident,)+) => {
        $(pub(super) mod $file;)+
        static PROGRAMS: &[&Program] = &[$(&$file::PROGRAM),+];
    };
}

programs! {
    accelerate,
    colossalai,
    deepspeed,
    dynamo_sglang,
    dynamo_vllm,
    horovodrun,
    jupyter,
    llama_cpp,
    lmdeploy,
    mlflow,
    mpirun,
    ray,
    sglang,
    tei,
    tensorflow_serving,
    tensorrt_llm,
    tgi,
    torchrun,
    torchserve,
    torchtune,
    triton,
    uvicorn,
    vllm,
}

pub(super) fn all() -> impl Iterator<Item = &'static Program> {
    PROGRAMS.iter().copied()
}

/// The ways to start a program whose first word is this path or module.
pub(super) fn named(path: &str) -> impl Iterator<Item = (&'static Program, &'static Entry)> {
    let name = base_name(path);
    let entries = all().flat_map(|program| program.entries.iter().map(move |entry| (program, entry)));
    entries.filter(move |(_, entry)| entry.name == name)
}

/// The program that a path or module starts, given the word after it.
pub(super) fn find(path: &str, next: &str) -> Option<(&'static Program, &'static Entry)> {
    named(path).find(|(_, entry)| entry.subcommand.is_none_or(|subcommand| subcommand == next))
}

/// Each once, although programs that are built on one another share theirs.
pub(crate) fn port_variables() -> &'static [PortVariable] {
    static VARIABLES: LazyLock<Vec<PortVariable>> = LazyLock::new(|| {
        let mut variables: Vec<_> = all().filter_map(|program| program.port_variable).collect();
        variables.sort_by_key(|variable| variable.name);
        variables.dedup_by_key(|variable| variable.name);
        variables
    });
    &VARIABLES
}
