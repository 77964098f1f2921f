//! Hugging Face's Text Generation Inference.

use crate::program::declaration::{Entry, Entrypoint, Listens, Program, Role, Server};
use crate::program::meaning::Meaning::*;
use crate::program::meaning::Opt;

pub(in crate::program) static PROGRAM: Program = Program {
    title: Some("TGI"),
    entries: &[Entry::new("text-generation-launcher")],
    options: &[OPTIONS],
    role: Role::Server(Server {
        is_understood: true,
        listens: Some(Listens { port: None, on_loopback: false }),
        always_needs_gpu: true,
        can_use_ray: false,
        image_word: Some("tgi"),
        ..Server::DEFAULT
    }),
    entrypoint: Some(Entrypoint { is_in: |image| image == "text-generation-inference", refuses: &[] }),
    ..Program::DEFAULT
};

const OPTIONS: &[Opt] = &[
    Opt::value("num-shard").means(TensorParallel).or_variable("NUM_SHARD"),
    Opt::value("cuda-memory-fraction").means(GpuMemoryFraction),
    Opt::switch("disable-custom-kernels").means(NoGpu),
    Opt::value("hostname").means(ListenAddress),
    Opt::value("port").means(Port),
];
