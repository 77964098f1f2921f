use super::at_word;
use crate::catalog;
use crate::cluster::labels::{INSTANCE_TYPE, Label};
use crate::diagnostic::words::quote;
use crate::document::{Lookup, Node};
use crate::kube::image::Image;
use crate::placement;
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

/// A GPU's name, and the first CUDA whose kernels run on it. Those before 11.0 have no bfloat16.
type Model = (&'static str, (u32, u32));

const WITH_BFLOAT16: (u32, u32) = (11, 0);
const MODELS: [(&str, (u32, u32)); 4] = [
    ("K80 P4 P100 V100 T4", (0, 0)),
    ("A100 A10 A10G L4 L40S", WITH_BFLOAT16),
    ("H100 H200", (11, 8)),
    ("B200 GB200 B300", (12, 8)),
];

fn check(process: &Process, cx: &Context, report: &mut Reporter) {
    if process.gpus.is_none_or(|gpus| gpus == 0) {
        return;
    }
    let selected =
        process.group.pod.get("nodeSelector").entries().find_map(|label| of_label(label.key(), label.text()));
    if let Some((name, (major, minor))) = selected
        && let Some(image) = process.container.get("image")
        && let Some((built_major, built_minor)) = cuda_version(image).filter(|&built| built < (major, minor))
    {
        report
            .at(image, format!("The image is built for CUDA {built_major}.{built_minor}, so it has no kernels for the {name} that the pod selects"))
            .help(format!("Use a build for CUDA {major}.{minor} or later"));
    }
    let by_name = process
        .option("dtype torch-dtype mixed-precision precision")
        .filter(|it| matches!(it.text(), Some("bfloat16" | "bf16" | "bf16-mixed")));
    if let Some(option) = by_name.or_else(|| process.option("bf16").filter(|switch| switch.is_on()))
        && let Some((name, _)) =
            selected.or_else(|| newest_of_hosts(process, cx)).filter(|&(_, cuda)| cuda < WITH_BFLOAT16)
    {
        let message =
            format!("{} asks for bfloat16, which the pod's {name} lacks, so the program exits", quote(option.name));
        at_word(report, option.node, option.name, message).help("Use float16, or a newer GPU");
    }
}

fn of_label(key: &str, value: &str) -> Option<Model> {
    let name = match key {
        INSTANCE_TYPE => catalog::find(value)?.accelerator?.model,
        _ if key.contains("gpu") || key.contains("accelerator") => value,
        _ => return None,
    };
    name.split(['-', ' ', '_']).find_map(|word| {
        MODELS
            .iter()
            .find_map(|&(names, cuda)| Some((names.split(' ').find(|name| name.eq_ignore_ascii_case(word))?, cuda)))
    })
}

/// Absent if the GPU of any node that might take the pod is not known.
fn newest_of_hosts(process: &Process, cx: &Context) -> Option<Model> {
    let (mut newest, mut are_all_known) = (None::<Model>, true);
    placement::for_each_host(process.group, &cx.object, cx.facts, |pool, shape| {
        let of_labels = pool.labels.iter().chain(&shape.labels).find_map(|(key, label)| match label {
            Label::Is(value) => of_label(key, value),
            _ => None,
        });
        let model = of_labels.or_else(|| of_label(INSTANCE_TYPE, shape.machine.as_deref()?));
        are_all_known &= model.is_some();
        newest = newest.into_iter().chain(model).max_by_key(|&(_, cuda)| cuda);
    });
    newest.filter(|_| are_all_known)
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
