//! Hugging Face Accelerate's launcher, 0.20 to 1.16.

use crate::program::declaration::{Entry, Launcher, Program, Refusal, Role};
use crate::program::meaning::Meaning::*;
use crate::program::meaning::Opt;
use crate::program::{Command, Process, Value};

pub(in crate::program) static PROGRAM: Program = Program {
    entries: &[
        Entry::new("accelerate").then("launch"),
        Entry::new("accelerate.commands.launch"),
        Entry::new("accelerate-launch"),
    ],
    options: &[OPTIONS],
    doubt,
    refusal,
    role: Role::Launcher(Launcher { local_ranks, starts_pytorch: true, ..Launcher::DEFAULT }),
    ..Program::DEFAULT
};

const OPTIONS: &[Opt] = &[
    Opt::value("config-file").means(ConfigFile),
    Opt::value("num-processes").means(Processes),
    Opt::value("num-machines").means(Nodes),
    Opt::value("machine-rank").means(NodeRank),
    Opt::value("main-process-ip").means(MasterAddress),
    Opt::value("rdzv-backend").means(RendezvousBackend),
    Opt::value("mixed-precision").means(Precision),
    Opt::value("log-dir").means(OutputFolder),
    Opt::value("gpu-ids").means(VisibleDevices).means(ReplacesVisibleDevices),
    Opt::value("deepspeed-hostfile").means(OtherHosts),
    Opt::value("mpirun-hostfile").means(OtherHosts),
    Opt::switch("multi-gpu").means(UseGpu).means(Mode).means(Distributes),
    Opt::switch("use-deepspeed").means(Mode).means(Distributes),
    Opt::switch("use-fsdp").means(Mode).means(Distributes),
    Opt::switch("use-megatron-lm").means(Distributes),
    Opt::switch("cpu").means(NoGpu).means(Mode),
    Opt::switch("tpu").means(NoGpu).means(Mode),
    Opt::switch(include_str!("../../../data/options/accelerate-switches.txt")),
    Opt::value(include_str!("../../../data/options/accelerate-values.txt")),
];

fn doubt(process: &Process, command: &Command) -> Option<&'static str> {
    let finds_several_gpus =
        || process.visible_gpus(command) > Some(1) && command.option(Processes).and_then(Value::count) != Some(1);
    if process.mounts_on("accelerate") || process.names_file("default_config.yaml") || process.names_file("config") {
        Some("unless its default config file changes that")
    } else if command.has(OtherHosts) {
        Some("unless its host file changes that")
    } else if !command.has(Distributes) && (command.has(NoGpu) || !finds_several_gpus()) {
        Some("or, without `--multi_gpu`, accelerate ignores the number and starts one process")
    } else {
        None
    }
}

fn refusal<'l>(_: &'l Process<'l>, command: &'l Command<'l>) -> Option<Refusal<'l>> {
    let mut modes = command.options().each(Mode);
    let first = modes.next()?;
    if let Some(second) = modes.find(|mode| mode.name.replace('_', "-") != first.name.replace('_', "-")) {
        return Some(Refusal::beside(second, first, "Keep one of the two"));
    }
    let (multi_gpu, processes) = (command.option(UseGpu)?, command.option(Processes)?.count()?);
    let problem = || format!("needs two processes or more, but there is {processes}");
    (processes < 2).then(|| Refusal::new(multi_gpu, problem(), "Remove it, or raise `--num_processes`"))
}

fn local_ranks<'l>(process: &'l Process<'l>, command: &'l Command<'l>) -> Option<(Value<'l>, u64)> {
    if command.has(NoGpu) {
        return None;
    }
    let (value, all) = command.option(Processes)?.with_count()?;
    // A config file may say how many machines share them.
    let machines = command.option(Nodes).map_or(Some(process.team.pods), Value::count)?;
    Some((value, all.checked_div(machines)?))
}
