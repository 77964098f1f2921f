//! How KServe spreads a model over a head and workers. It writes their GPU counts itself.

use super::runtime::Runtime;
use crate::document::{Lookup, Node};
use crate::kube::Container;
use crate::kube::resource::{AMD_GPU, GAUDI, NVIDIA_GPU};
use crate::workload::count;

/// It counts only these.
pub(crate) const GPU_TYPES: [&str; 4] = [NVIDIA_GPU, AMD_GPU, "intel.com/gpu", GAUDI];

/// Those, and the others that an annotation lets the pods ask for.
pub(crate) fn gpu_types(annotations: Option<Node<'_>>) -> impl Iterator<Item = &str> + Clone {
    // It is a list in JSON, so every second part between quotes is a name.
    let list = annotations.get("serving.kserve.io/gpu-resource-types").str().unwrap_or_default();
    GPU_TYPES.into_iter().chain(list.split('"').skip(1).step_by(2))
}

/// The service's `key`, or else the runtime's.
pub(crate) fn parallel_size<'a>(worker_spec: Node<'a>, runtime: Runtime<'a>, key: &str) -> Option<Node<'a>> {
    worker_spec.get(key).or(runtime.get("workerSpec").get(key))
}

pub(super) struct Layout {
    pub head_gpus: u64,
    pub workers: u64,
    pub worker_gpus: u64,
}

impl Layout {
    /// From the containers of the head and of a worker, as they are merged.
    pub fn new<'a>(worker_spec: Node<'a>, runtime: Runtime<'a>, containers: [&Container<'a>; 2]) -> Self {
        let size = |key| count(parallel_size(worker_spec, runtime, key)).unwrap_or(1).max(1);
        let (tensor, pipeline) = (size("tensorParallelSize"), size("pipelineParallelSize"));
        let needed = tensor * pipeline;
        // A limit is not read: nothing has copied it into the request yet.
        let requested = |container: &Container<'a>| {
            let request = GPU_TYPES.iter().find_map(|name| container.requests.get(name));
            request.and_then(|request| u32::try_from(request.quantity.ceil()).ok()).map_or(0, u64::from)
        };
        let is_mp = runtime.get("annotations").get("multinode/executor-backend").str() == Some("mp");
        let (head_gpus, workers, worker_gpus) = match containers.map(requested) {
            _ if is_mp => (tensor, pipeline - 1, tensor),
            [0, 0] => (1, needed - 1, 1),
            [head, 0] => (head, needed.saturating_sub(head), 1),
            [head, worker] if needed <= head.max(worker) => (needed, 0, 0),
            [head, worker] => {
                let workers = needed.div_ceil(worker) - 1;
                (if head == 0 { needed - workers * worker } else { head }, workers, worker)
            }
        };
        Self { head_gpus, workers, worker_gpus }
    }
}
