use super::at_word;
use crate::catalog::GpuModel;
use crate::cluster::labels::{INSTANCE_TYPE, Label};
use crate::diagnostic::words::quote;
use crate::document::{Lookup, Node};
use crate::kube::image::Image;
use crate::placement;
use crate::program::Meaning;
use crate::rules::{Context, Process, Reporter};

rule! {
    /// A program needs a newer GPU than its pod can get, or its image an older one.
    ///
    /// bfloat16 came with the A100, so a T4 or a V100 lacks it. Kernels for the A100 came with CUDA 11.0, for the H100
    /// with 11.8, and for the B200 with 12.8. That version is read from the image's tag, and held against `nodeSelector`.
    ///
    /// ```yaml fails pod
    /// nodeSelector: {cloud.google.com/gke-accelerator: nvidia-tesla-t4}
    /// containers: {0: {command: [vllm, serve, /models/chat, --dtype=bfloat16], resources: {limits: {nvidia.com/gpu: 1}}}}
    /// ```
    /// ```yaml passes pod
    /// nodeSelector: {cloud.google.com/gke-accelerator: nvidia-tesla-t4}
    /// containers: {0: {command: [vllm, serve, /models/chat, --dtype=half], resources: {limits: {nvidia.com/gpu: 1}}}}
    /// ```
    id: "runtime/gpu-generation",
    severity: Warning,
    gate: Start,
    follows: "CUDA 12, PyTorch 2 and vLLM 0.12",
    checks: [Process(check)],
}

fn check(process: &Process, cx: &Context, report: &mut Reporter) {
    if process.gpus.is_none_or(|gpus| gpus == 0) {
        return;
    }
    let selected =
        process.group.pod.get("nodeSelector").entries().find_map(|label| of_label(label.key(), label.text()));
    if let Some(model @ GpuModel { name, .. }) = selected
        && let Some((major, minor)) = model.first_cuda()
        && let Some(image) = process.container.get("image")
        && let Some((built_major, built_minor)) = cuda_version(image).filter(|&built| built < (major, minor))
    {
        report
            .at(image, format!("The image is built for CUDA {built_major}.{built_minor}, so it has no kernels for the {name} that the pod selects"))
            .help(format!("Use a build for CUDA {major}.{minor} or later"));
    }
    let by_name = process
        .any_option(Meaning::Precision)
        .filter(|it| matches!(it.text(), Some("bfloat16" | "bf16" | "bf16-mixed")));
    if let Some(option) = by_name.or_else(|| process.any_option(Meaning::UseBfloat16).filter(|switch| switch.is_on()))
        && let Some(GpuModel { name, .. }) =
            selected.or_else(|| newest_of_hosts(process, cx)).filter(|model| !model.has_bfloat16())
    {
        let message =
            format!("{} asks for bfloat16, which the pod's {name} lacks, so the program exits", quote(option.name));
        at_word(report, option.node, option.name, message).help("Use float16, or a newer GPU");
    }
}

fn of_label(key: &str, value: &str) -> Option<&'static GpuModel> {
    match key {
        INSTANCE_TYPE => GpuModel::of_machine_type(value),
        _ if key.contains("gpu") || key.contains("accelerator") => GpuModel::named_in(value),
        _ => None,
    }
}

/// Absent if the GPU of any node that might take the pod is not known.
fn newest_of_hosts(process: &Process, cx: &Context) -> Option<&'static GpuModel> {
    let (mut newest, mut are_all_known) = (None::<&GpuModel>, true);
    placement::for_each_host(process.group, &cx.object, cx.facts, |pool, shape| {
        let of_labels = pool.labels.iter().chain(&shape.labels).find_map(|(key, label)| match label {
            Label::Is(value) => of_label(key, value),
            _ => None,
        });
        let model = of_labels.or_else(|| of_label(INSTANCE_TYPE, shape.machine.as_deref()?));
        are_all_known &= model.is_some();
        newest = newest.into_iter().chain(model).max_by_key(|model| model.capability);
    });
    if are_all_known { newest } else { None }
}

/// From `cuda12.4` or `cu124` in a tag.
fn cuda_version(image: Node) -> Option<(u32, u32)> {
    Image::split(image.text()).tag?.split(['-', '_', '+']).find_map(|word| match word.strip_prefix("cuda") {
        Some(version) => {
            let mut numbers = version.split('.').map(|number| number.parse().ok());
            numbers.next()?.zip(numbers.next()?)
        }
        None => word
            .strip_prefix("cu")?
            .parse::<u32>()
            .ok()
            .filter(|digits| (90..200).contains(digits))
            .map(|it| (it / 10, it % 10)),
    })
}
