use super::at_value;
use super::layout::{GPU_COUNT, MPI_RANKS, NODES, PROCESSES};
use super::process::device_indices;
use crate::diagnostic::words::count;
use crate::kube::Kind;
use crate::kube::command::{Command, Program, Value};
use crate::rules::{Context, Process, Reporter};

rule! {
    /// A launcher starts more processes in a pod than the pod has GPUs.
    ///
    /// Each process takes the GPU of its local rank, and those past the last fail with "invalid device ordinal". This
    /// holds for torchrun (also through `nprocPerNode`, `numProcPerNode` and `PET_NPROC_PER_NODE`), deepspeed and
    /// accelerate. It is a warning for MPI, whose ranks may share a GPU, and for a script that is told to use gloo,
    /// and for a script's own count, such as `--num-gpus`.
    ///
    /// ```yaml fails container
    /// command: [torchrun, --nproc-per-node=2, train.py]
    /// resources: {limits: {nvidia.com/gpu: 1}}
    /// ```
    /// ```yaml passes container
    /// command: [torchrun, --nproc-per-node=gpu, train.py]
    /// resources: {limits: {nvidia.com/gpu: 1}}
    /// ```
    id: "runtime/ranks-above-gpus",
    severity: Error,
    gate: Start,
    follows: "PyTorch 2, DeepSpeed and Accelerate",
    checks: [Process(check), Process(check_script)],
}

fn check(process: &Process, _: &Context, report: &mut Reporter) {
    let mut say = |value: Value, ranks: u64, gpus: u64, is_sure: bool| {
        let has = count(gpus, "GPU");
        let rest = format_args!(", so {ranks} processes start in a pod with {has}, and the extra ones find no device");
        at_value(report, value, rest)
            .help(format!("Start {gpus} in each pod, or give the container {ranks} GPUs"))
            .warning_if(!is_sure);
    };
    let mut launchers = process.line.commands.iter().filter(|command| command.program.is_launcher()).peekable();
    // The image's entrypoint, or a script, may be what runs torchrun.
    if launchers.peek().is_none()
        && !super::no_launcher::runs_plain_python(process)
        && let Some(field) = process.processes_per_node()
        && let Some((ranks, gpus)) = field.count().zip(process.gpus).filter(|&(ranks, gpus)| 0 < gpus && gpus < ranks)
    {
        say(field, ranks, gpus, false);
    }
    for command in launchers {
        let Some(((value, ranks), gpus)) =
            local_ranks(process, command).zip(process.visible_gpus(command).or(process.other_devices()))
        else {
            continue;
        };
        if ranks > gpus {
            let may_share = matches!(command.program, Program::Mpirun | Program::Horovodrun)
                || ["cpu", "no-cuda", "no_cuda", "use_cpu"].iter().any(|word| names(command, word))
                || process.gpus.is_none()
                || process.mention("gloo").is_some();
            say(value, ranks, gpus, command.is_certain && command.options().are_all_known() && !may_share);
        }
    }
}

fn check_script(process: &Process, _: &Context, report: &mut Reporter) {
    // A script's count may be that of one pod or of all, so only the larger supply shows anything.
    let Some(all) = process.team.gpus.filter(|&all| all > 0) else { return };
    let gpus = if process.is(Kind::Deployment) { process.gpus.filter(|&own| own > 0).unwrap_or(all) } else { all };
    let mut counts = process.line.commands.iter().filter_map(|command| command.script_options().get(GPU_COUNT));
    if let Some(asked) =
        counts.find(|asked| number(*asked) > Some(gpus)).filter(|_| process.mention("ray start").is_none())
    {
        at_value(
            report,
            asked,
            format_args!(", but the job has {}, so the program does not find them", count(gpus, "GPU")),
        )
        .help(format!("Pass {gpus}, or ask for more GPUs"))
        .warning();
    }
}

/// A count, or the length of a list such as `0,1`.
fn number(gpus: Value) -> Option<u64> {
    gpus.count().or_else(|| Some(device_indices(gpus)?.len() as u64))
}

fn names(command: &Command, word: &str) -> bool {
    command
        .script_options()
        .all()
        .any(|option| option.name.trim_start_matches('-') == word || option.text() == Some(word))
}

/// The least number of processes that a launcher starts in its own pod, and what says so.
pub(super) fn local_ranks<'l>(process: &'l Process<'l>, command: &'l Command<'l>) -> Option<(Value<'l>, u64)> {
    let options = command.options();
    let has_other_hosts =
        options.has("H host hosts hostfile machinefile f host-discovery-script") || process.team.pods > 1;
    let value = match command.program {
        Program::Torchrun => {
            options.get("nproc-per-node nproc").or(process.processes_per_node()).or(PROCESSES.of(process, command))?
        }
        Program::DeepSpeed
            if !has_other_hosts || options.has("no-ssh") || !process.is(Kind::MpiJob) && !options.has("H hostfile") =>
        {
            let included =
                options.get("include i").and_then(|list| Some((list, list.text()?.strip_prefix("localhost:")?)));
            match included {
                Some((list, indices)) => return Some((list, indices.split(',').count() as u64)),
                None => PROCESSES.of(process, command)?,
            }
        }
        Program::Accelerate if !options.has("cpu tpu") => {
            let all = options.get("num-processes")?;
            // A config file may say how many machines share them.
            let machines = NODES.of(process, command).map_or(Some(process.team.pods), Value::count)?;
            return Some((all, all.count()?.checked_div(machines)?));
        }
        Program::Mpirun | Program::Horovodrun if !has_other_hosts => options.get(MPI_RANKS)?,
        _ => return None,
    };
    Some((value, value.count()?))
}
