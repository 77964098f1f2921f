use super::KINDS;
use crate::document::Lookup;
use crate::kube::Quantity;
use crate::kube::resource::NVIDIA_GPU;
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
    let spec = cx.object.spec();
    let gpus =
        cx.workload.and_then(|workload| workload.groups.first()?.main_container()?.effective_request(NVIDIA_GPU));
    if let Some((tensor, gpus)) = spec.at(&["multiNode", "parallelism", "tensor"]).zip(gpus)
        && let Some(shards) = count(Some(tensor)).filter(|&shards| gpus.quantity < Quantity::units(1) * shards)
        && !spec.has("draResources")
    {
        let message =
            format!("Each pod holds {shards} shards, but its GPUs are {}, so the model never loads", gpus.quantity);
        report
            .at(tensor, message)
            .related(gpus.node, "its GPUs")
            .help(format!("Give each pod {shards} GPUs, or lower `tensor`"));
    }
}
