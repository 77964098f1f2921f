//! What each program calls the options that spread its work over GPUs and pods.

use super::process::Process;
use crate::kube::command::{Command, Program, Value};

/// Where a program may be told one thing: its options, and the variable that stands in for them.
pub(super) struct Setting {
    options: &'static str,
    torchrun_variable: &'static str,
}

pub(super) const PROCESSES: Setting =
    Setting { options: "nproc-per-node nproc num-gpus num-accelerators", torchrun_variable: "PET_NPROC_PER_NODE" };
pub(super) const NODES: Setting =
    Setting { options: "nnodes nnode num-nodes num-machines", torchrun_variable: "PET_NNODES" };
pub(super) const NODE_RANK: Setting = Setting { options: "node-rank machine-rank", torchrun_variable: "PET_NODE_RANK" };
pub(super) const BACKEND: Setting = Setting { options: "rdzv-backend", torchrun_variable: "PET_RDZV_BACKEND" };
pub(super) const ENDPOINT: Setting = Setting { options: "rdzv-endpoint", torchrun_variable: "PET_RDZV_ENDPOINT" };
pub(super) const MASTER: Setting = Setting {
    options: "master-addr main-process-ip dist-init-addr nccl-init-addr",
    torchrun_variable: "PET_MASTER_ADDR",
};
/// What scripts call their number of GPUs.
pub(super) const GPU_COUNT: &str =
    "num-gpus num-gpu gpus n-gpu n-gpus ngpu ngpus gpus-per-node num-gpus-per-node trainer.devices";
pub(super) const MPI_RANKS: &str = "np n c num-proc";

const TENSOR: &str = "tensor-parallel-size tp tp-size tensor-parallel";
const PIPELINE: &str = "pipeline-parallel-size pp pp-size";
/// The spellings that mean the same in any program.
const TENSOR_IN_FULL: &str = "tensor-parallel-size tensor-model-parallel-size tp-size";
const PIPELINE_IN_FULL: &str = "pipeline-parallel-size pipeline-model-parallel-size pp-size";
const DATA: &str = "data-parallel-size dp dp-size";
/// With any of these, other pods hold some of vLLM's data-parallel ranks.
const DATA_ELSEWHERE: &str = "data-parallel-address dpa data-parallel-rank dpn data-parallel-start-rank dpr \
    data-parallel-hybrid-lb data-parallel-external-lb data-parallel-backend dpb nnodes";

impl Setting {
    pub fn of<'l>(&self, process: &'l Process<'l>, command: &'l Command<'l>) -> Option<Value<'l>> {
        let is_torchrun = command.program == Program::Torchrun;
        let variable = || is_torchrun.then(|| process.line.variable(command, self.torchrun_variable)).flatten();
        command.options().get(self.options).or_else(variable)
    }
}

/// One copy of it runs in each pod, and the copies find each other.
pub(super) fn joins_peers(command: &&Command) -> bool {
    match command.program {
        Program::Torchrun | Program::Accelerate | Program::Vllm | Program::Sglang => true,
        Program::DeepSpeed => command.options().has("no-ssh"),
        _ => false,
    }
}

/// A number of nodes, or torchrun's `least:most`.
pub(super) fn node_range(nodes: Value) -> Option<(u64, u64)> {
    let text = nodes.text()?;
    let (least, most) = text.split_once(':').unwrap_or((text, text));
    least.trim().parse().ok().zip(most.trim().parse().ok())
}

/// How a program cuts up its model.
pub(super) struct Sharding<'l> {
    /// The options that are above 1. Their product is `gpus`.
    pub factors: Vec<Value<'l>>,
    pub gpus: u64,
}

impl<'l> Sharding<'l> {
    /// Absent where a factor is not known.
    pub fn of(process: &'l Process<'l>, command: &'l Command<'l>) -> Option<Self> {
        let options = command.script_options();
        let (tensor, pipeline) =
            if command.program.serves_models() { (TENSOR, PIPELINE) } else { (TENSOR_IN_FULL, PIPELINE_IN_FULL) };
        let data = match command.program {
            Program::Vllm => {
                let whole = || options.get(DATA).filter(|_| !options.has(DATA_ELSEWHERE));
                options.get("data-parallel-size-local dpl").or_else(whole)
            }
            // Data-parallel attention shares the GPUs of the tensor-parallel group.
            Program::Sglang => options.get(DATA).filter(|_| !options.has("enable-dp-attention")),
            Program::Tgi => options.get("num-shard").or_else(|| process.line.variable(command, "NUM_SHARD")),
            _ => None,
        };
        let mut factors: Vec<_> = [options.get(tensor), options.get(pipeline), data].into_iter().flatten().collect();
        let gpus = factors.iter().try_fold(1_u64, |product, factor| Some(product.saturating_mul(factor.count()?)))?;
        factors.retain(|factor| factor.count() > Some(1));
        Some(Self { factors, gpus })
    }
}

/// The server may place its shards on the nodes of a Ray cluster.
pub(super) fn may_use_ray(process: &Process, command: &Command) -> bool {
    let backend = command.options().get("distributed-executor-backend");
    backend.map_or_else(
        || process.mention("ray ").or(process.mention("multi-node")).or(process.mention("RAY_ADDRESS")).is_some(),
        |backend| backend.text() != Some("mp"),
    )
}
