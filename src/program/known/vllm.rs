//! The vLLM server.

use crate::program::declaration::{
    Entry, Entrypoint, Listens, OfficialImage, PortVariable, Program, Reads, Role, Server,
};
use crate::program::meaning::Meaning::*;
use crate::program::meaning::Opt;

pub(in crate::program) static PROGRAM: Program = Program {
    title: Some("vLLM"),
    entries: &[
        Entry::new("vllm").then("serve"),
        Entry::new("vllm.entrypoints.openai.api_server"),
        Entry::new("vllm.entrypoints.api_server"),
    ],
    options: &[OPTIONS],
    role: Role::Server(SERVER),
    image: Some(OfficialImage { path: "vllm/vllm-openai", product: "vLLM", is_debian_as_root: true }),
    entrypoint: Some(Entrypoint {
        is_in: |image| image.starts_with("vllm-openai"),
        refuses: &["vllm", "serve", "python", "python3", "sh", "bash"],
    }),
    port_variable: Some(PortVariable { service: "vllm", name: "VLLM_PORT", reads: Reads::Always }),
    ..Program::DEFAULT
};

pub(super) const SERVER: Server = Server {
    is_understood: true,
    listens: Some(Listens { port: Some(8000), on_loopback: false }),
    defaults_to_one_gpu: true,
    joins_peers: true,
    may_form_several_groups: true,
    writes_to_home: true,
    image_word: Some("vllm"),
    ..Server::DEFAULT
};

const OPTIONS: &[Opt] = &[
    Opt::value("config").means(ConfigFile),
    Opt::value("tensor-parallel-size tp tp-size tensor-parallel").means(TensorParallel),
    Opt::value("pipeline-parallel-size pp pp-size").means(PipelineParallel),
    Opt::value("data-parallel-size dp dp-size").means(DataParallel),
    Opt::value("data-parallel-size-local dpl").means(LocalDataParallel),
    Opt::value("data-parallel-address dpa").means(DataParallelAddsNoGpus),
    Opt::value("data-parallel-rank dpn").means(DataParallelAddsNoGpus),
    Opt::value("data-parallel-start-rank dpr").means(DataParallelAddsNoGpus),
    Opt::value("data-parallel-backend dpb").means(DataParallelAddsNoGpus),
    Opt::switch("data-parallel-hybrid-lb").means(DataParallelAddsNoGpus),
    Opt::switch("data-parallel-external-lb").means(DataParallelAddsNoGpus),
    Opt::value("nnodes").means(Nodes).means(DataParallelAddsNoGpus),
    Opt::value("node-rank").means(NodeRank),
    Opt::value("master-addr").means(MasterAddress),
    Opt::value("gpu-memory-utilization").means(GpuMemoryFraction),
    Opt::value("cpu-offload-gb").means(CpuOffload),
    Opt::value("host").means(ListenAddress),
    Opt::value("port").means(Port),
    Opt::switch("headless").means(Headless),
    Opt::switch("enable-reasoning").removed_in((0, 10), "Remove it: `--reasoning-parser` is enough"),
    Opt::switch("disable-log-requests").removed_in((0, 17), "Remove it: requests are no longer logged by default"),
];
