use super::at_value;
use crate::diagnostic::words::count;
use crate::kube::resource::NVIDIA_GPU;
use crate::rules::{Context, Process, Reporter};

rule! {
    /// A variable hides a container's GPUs, or names some that it does not have.
    ///
    /// A container's GPUs are numbered from 0, whichever of the node's they are, so `CUDA_VISIBLE_DEVICES` cannot pick
    /// one. `NVIDIA_VISIBLE_DEVICES` overrules the device plugin, and leads to GPUs that other pods hold.
    ///
    /// ```yaml fails container
    /// env: [{name: CUDA_VISIBLE_DEVICES, value: "3"}]
    /// resources: {limits: {nvidia.com/gpu: 1}}
    /// ```
    /// ```yaml passes container
    /// resources: {limits: {nvidia.com/gpu: 1}}
    /// ```
    id: "runtime/visible-devices",
    severity: Warning,
    gate: Start,
    follows: "CUDA 12 and NVIDIA's device plugin",
    checks: [Process(check)],
}

const CUDA: &str = "CUDA_VISIBLE_DEVICES";

fn check(process: &Process, _: &Context, report: &mut Reporter) {
    if process.entrypoint.is_some()
        || process.container.limits.get(NVIDIA_GPU).is_none_or(|gpus| gpus.quantity.is_zero())
    {
        return;
    }
    if let Some(list) = process
        .line
        .variable_at_start("NVIDIA_VISIBLE_DEVICES")
        .filter(|list| list.text().is_some())
        .map(|list| list.node)
    {
        report
            .at(
                list,
                format!(
                    "`NVIDIA_VISIBLE_DEVICES` is {}, so the container may not get the GPUs that are reserved for it",
                    list.describe()
                ),
            )
            .help("Remove the variable: the device plugin sets it");
    }
    let Some(gpus) = process.gpus else { return };
    let commands = &process.line.commands;
    let of_commands = commands.iter().filter_map(|command| process.line.variable(command, CUDA));
    let at_start = if commands.is_empty() { process.line.variable_at_start(CUDA) } else { None };
    for list in of_commands.chain(at_start) {
        let outcome = match list.indices() {
            Some(indices) if indices.iter().any(|&index| index >= gpus) => "CUDA finds fewer than are listed",
            None if matches!(list.text(), Some("" | "-1" | "all")) && commands.len() <= 1 => "CUDA finds none of them",
            _ => continue,
        };
        at_value(
            report,
            list,
            format_args!(", but the container has {}, numbered from 0, so {outcome}", count(gpus, "GPU")),
        )
        .help("Remove the variable: the container sees only its own GPUs");
        return;
    }
}
