use super::{KINDS, specs};
use crate::document::Lookup;
use crate::kube::resource::NVIDIA_GPU;
use crate::kube::{Container, Phase, Quantity};
use crate::rules::{Context, Reporter};
use crate::workload::count;

rule! {
    /// A multi-node NIMService has fewer GPUs in each pod than its tensor size.
    ///
    /// Each replica is `pipeline` pods, and each of them holds `tensor` shards of the model, one on each GPU.
    ///
    /// ```yaml fails NIMService
    /// multiNode: {parallelism: {tensor: 8, pipeline: 2}}
    /// ```
    /// ```yaml passes NIMService
    /// multiNode: {parallelism: {tensor: 1, pipeline: 2}}
    /// ```
    id: "nim/parallelism",
    severity: Error,
    gate: Start,
    follows: "NIM Operator 3.1",
    checks: [Kinds(KINDS, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    for spec in specs(cx).filter(|spec| !spec.has("draResources")) {
        if let Some(tensor) = spec.at(&["multiNode", "parallelism", "tensor"])
            && let Some(gpus) = Container::new(spec, Phase::Regular).effective_request(NVIDIA_GPU)
            && let Some(shards) = count(Some(tensor)).filter(|&shards| gpus.quantity < Quantity::units(1) * shards)
        {
            let message = format!(
                "`tensor` needs {shards} GPUs in each pod, but a pod has {}, so the model never loads",
                gpus.quantity
            );
            report
                .at(tensor, message)
                .related(gpus.node, "its GPUs")
                .help(format!("Give each pod {shards} GPUs, or lower `tensor`"));
        }
    }
}
