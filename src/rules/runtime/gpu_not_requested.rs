use crate::diagnostic::words::quote;
use crate::document::Lookup;
use crate::kube::command::{Command, Program, Value};
use crate::kube::{Kind, Phase};
use crate::rules::{Context, Process, Reporter};
use crate::workload::ray;

rule! {
    /// A program is told to use a GPU, and its container asks for none.
    ///
    /// It fails to find CUDA, or falls back to the CPU without a word. A GPU image alone is no sign, since launchers
    /// and parameter servers share their workers' image.
    ///
    /// ```yaml fails container
    /// command: [python, train.py, --device, cuda]
    /// ```
    /// ```yaml passes container
    /// command: [python, train.py, --device, cuda]
    /// resources: {limits: {nvidia.com/gpu: 1}}
    /// ```
    id: "runtime/gpu-not-requested",
    severity: Warning,
    follows: "NVIDIA's and AMD's device plugins",
    checks: [Process(check)],
}

fn check(process: &Process, cx: &Context, report: &mut Reporter) {
    if process.container.phase != Phase::Regular || process.group.is_auxiliary {
        return;
    }
    let mut commands = process.line.commands.iter().filter(|command| command.is_certain);
    let Some(sign) = commands.find_map(|command| sign_of_gpu(process, command)) else { return };
    // Such a pod may only direct others, which have the GPUs.
    let directs = process.is(Kind::MpiJob) && process.group.is_chief
        || cx.object.kind.is_some_and(|kind| ray::KINDS.contains(&kind))
        || process
            .line
            .commands
            .iter()
            .any(|it| matches!(it.program, Program::Mpirun | Program::Horovodrun | Program::DeepSpeed))
        || ["ps", "scheduler", "server", "launcher"].iter().any(|role| process.group.role.eq_ignore_ascii_case(role));
    let pod = &process.group.pod;
    let may_get_one = pod.get("runtimeClassName").or(pod.get("resourceClaims")).is_some()
        || pod.metadata.get("annotations").entries().any(|annotation| annotation.key().contains("gpu"));
    if process.gpus() == Some(0) && !may_get_one && (!directs || process.team.gpus == Some(0)) {
        report
            .at_field(
                process.container.node,
                "resources",
                format!("{sign}, but the container asks for none, so it finds no device"),
            )
            .help("Add `nvidia.com/gpu` to the container's limits");
    }
}

fn sign_of_gpu(process: &Process, command: &Command) -> Option<String> {
    if let Some(option) = command.options().all().chain(command.script_options().all()).find(|&it| asks_for_gpu(it)) {
        return Some(format!("{} asks for a GPU", quote(option.name)));
    }
    let image = process.container.image()?;
    let is_gpu_build = matches!(image.path, "vllm/vllm-openai" | "lmsysorg/sglang")
        && !image.tokens().any(|it| it == "cpu" || it == "xeon");
    let needs_gpu = is_gpu_build && command.program.serves_models() && !command.options().has("device");
    needs_gpu.then(|| format!("This build of {} needs a GPU", command.name))
}

fn asks_for_gpu(option: Value) -> bool {
    let text = option.text().unwrap_or("0");
    match &*option.name.trim_start_matches('-').replace('_', "-") {
        "num-gpus" | "num-gpu" | "gpus" | "n-gpu" | "n-gpus" | "ngpu" | "ngpus" | "gpus-per-node" => {
            option.count() > Some(0)
        }
        "device" | "accelerator" | "trainer.accelerator" | "nproc-per-node" => {
            text == "gpu" || text.starts_with("cuda")
        }
        "backend" | "dist-backend" | "ddp-backend" | "distributed-backend" => text == "nccl",
        "cuda" | "use-cuda" | "use-gpu" | "multi-gpu" => matches!(text, "" | "true" | "True" | "1"),
        _ => false,
    }
}
