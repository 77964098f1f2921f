//! The SGLang server.

use crate::program::declaration::{Entry, Listens, OfficialImage, PortVariable, Program, Reads, Role, Server};
use crate::program::meaning::Meaning::*;
use crate::program::meaning::Opt;

pub(in crate::program) static PROGRAM: Program = Program {
    title: Some("SGLang"),
    entries: &[Entry::new("sglang").then("serve"), Entry::new("sglang.launch_server")],
    options: &[OPTIONS],
    role: Role::Server(SERVER),
    image: Some(OfficialImage { path: "lmsysorg/sglang", product: "SGLang", is_debian_as_root: true }),
    port_variable: Some(PortVariable { service: "sglang", name: "SGLANG_PORT", reads: Reads::Sometimes }),
    ..Program::DEFAULT
};

pub(super) const SERVER: Server = Server {
    is_understood: true,
    listens: Some(Listens { port: Some(30000), on_loopback: true }),
    defaults_to_one_gpu: true,
    can_use_ray: false,
    joins_peers: true,
    needs_equal_nodes: true,
    writes_to_home: true,
    image_word: Some("sglang"),
    ..Server::DEFAULT
};

const OPTIONS: &[Opt] = &[
    Opt::value("config").means(ConfigFile),
    Opt::value("tensor-parallel-size tp tp-size tensor-parallel").means(TensorParallel),
    Opt::value("pipeline-parallel-size pp pp-size").means(PipelineParallel),
    Opt::value("data-parallel-size dp dp-size").means(DataParallel),
    // Data-parallel attention shares the GPUs of the tensor-parallel group.
    Opt::switch("enable-dp-attention").means(DataParallelAddsNoGpus),
    Opt::value("nnodes nnode").means(Nodes),
    Opt::value("node-rank").means(NodeRank),
    Opt::value("dist-init-addr nccl-init-addr").means(MasterAddress),
    Opt::value("mem-fraction-static").means(GpuMemoryFraction),
    Opt::value("host").means(ListenAddress),
    Opt::value("port").means(Port),
];
