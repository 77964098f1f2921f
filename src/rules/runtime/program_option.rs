use super::{at_value, at_word};
use crate::diagnostic::words::quote;
use crate::kube::Quantity;
use crate::kube::command::{Command, Program};
use crate::kube::resource::MEMORY;
use crate::rules::{Context, Process, Reporter};

rule! {
    /// A program is given an option that it cannot follow, or not in the version of its image.
    ///
    /// torchrun came with PyTorch 1.10, and its options with dashes with 2.0. vLLM drops options from time to time, and
    /// its image starts the server itself. A version is read only from the tags of `pytorch/pytorch` and `vllm/vllm-openai`.
    ///
    /// ```yaml fails container
    /// image: pytorch/pytorch:1.13.1-cuda11.6-cudnn8-runtime
    /// command: [torchrun, --nproc-per-node=1, train.py]
    /// ```
    /// ```yaml passes container
    /// image: pytorch/pytorch:1.13.1-cuda11.6-cudnn8-runtime
    /// command: [torchrun, --nproc_per_node=1, train.py]
    /// ```
    id: "runtime/program-option",
    severity: Error,
    gate: Start,
    follows: "PyTorch 1.9 to 2.9 and vLLM 0.17",
    checks: [Process(check)],
}

type Version = (u32, u32);

/// vLLM's options that are gone, the first version that is known to lack each, and what to do.
const DROPPED_BY_VLLM: [(&str, Version, &str); 2] = [
    ("enable-reasoning", (0, 10), "Remove it: `--reasoning-parser` is enough"),
    ("disable-log-requests", (0, 17), "Remove it: requests are no longer logged by default"),
];

fn check(process: &Process, _: &Context, report: &mut Reporter) {
    for command in &process.line.commands {
        match command.program {
            Program::Torchrun => check_torchrun(process, command, report),
            Program::Vllm | Program::Sglang | Program::Tgi => check_server(process, command, report),
            _ => {}
        }
    }
}

/// Major and minor, if the image is the publisher's own and the command installs nothing over it.
fn version(process: &Process, path: &str) -> Option<Version> {
    let image = process.container.image().filter(|image| image.path == path && image.digest.is_none())?;
    let mut numbers = image.tag?.trim_start_matches('v').split(['.', '-']).map(|number| number.parse().ok());
    numbers.next()?.zip(numbers.next()?).filter(|_| process.mention("install").is_none())
}

fn check_torchrun(process: &Process, command: &Command, report: &mut Reporter) {
    let Some(version @ (..=1, minor)) = version(process, "pytorch/pytorch") else { return };
    let is_dashed = |name: &str| name.trim_start_matches('-').contains('-');
    if version < (1, 10) && command.name == "torchrun" {
        at_word(
            report,
            command.node,
            command.name,
            format!("The image has PyTorch 1.{minor}, which has no `torchrun`, so the command is not found"),
        )
        .help("Use PyTorch 1.10 or later, or `python -m torch.distributed.launch`")
        .warning_if(!command.is_certain);
    } else if let Some(option) =
        command.options().all().find(|option| is_dashed(option.name) && command.name.starts_with("torch"))
    {
        let message = format!(
            "The image has PyTorch 1.{minor}, which does not know {}, so the launcher exits",
            quote(option.name)
        );
        at_word(report, option.node, option.name, message)
            .help("Write the option with underscores, or use PyTorch 2")
            .warning_if(!command.is_certain);
    }
}

fn check_server(process: &Process, command: &Command, report: &mut Reporter) {
    let options = command.options();
    if let Some(share) = options.get("gpu-memory-utilization mem-fraction-static cuda-memory-fraction")
        && share.text().and_then(|text| text.parse::<f64>().ok().or(text.strip_suffix('%').map(|_| 100.0))) > Some(1.0)
    {
        at_value(report, share, format_args!(", but must be a fraction of 1, so {} exits", command.name))
            .help("Write 0.9 for 90%")
            .warning_if(!command.is_certain);
    }
    if command.program != Program::Vllm {
        return;
    }
    if let Some((offload, limit)) = options.get("cpu-offload-gb").zip(process.container.limits.get(MEMORY))
        && offload.count().is_some_and(|gibibytes| Quantity::mebibytes(1024) * gibibytes >= limit.quantity)
    {
        at_value(
            report,
            offload,
            format_args!(", but the container is limited to {}, so it may be killed", limit.node.describe()),
        )
        .help("Raise the memory limit above what all its GPUs offload")
        .warning();
    }
    if command.node.key() == "image"
        && let Some(first) = process
            .items()
            .next()
            .filter(|it| matches!(it.text(), "vllm" | "serve" | "python" | "python3" | "sh" | "bash"))
    {
        report
            .at(
                first,
                format!(
                    "The image starts the server itself, so {} becomes an argument of that, and vLLM exits",
                    first.describe()
                ),
            )
            .help("Keep only the model and the options in `args`, or move the program to `command`")
            .warning_if(process.container.image().is_none_or(|image| image.path != "vllm/vllm-openai"));
    }
    let version = version(process, "vllm/vllm-openai");
    for (name, (major, minor), help) in DROPPED_BY_VLLM.into_iter().filter(|&(_, since, _)| version >= Some(since)) {
        if options.has(name) {
            let node = process.mention(name).unwrap_or(command.node);
            at_word(report, node, name, format!("vLLM has had no `--{name}` since {major}.{minor}, so it exits"))
                .help(help)
                .warning_if(!command.is_certain);
        }
    }
}
