//! Hugging Face Accelerate's launcher.

use crate::program::declaration::{Entry, Launcher, Program, Role};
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
    role: Role::Launcher(Launcher { local_ranks, starts_pytorch: true, ..Launcher::DEFAULT }),
    ..Program::DEFAULT
};

const OPTIONS: &[Opt] = &[
    Opt::value("config-file config").means(ConfigFile),
    Opt::value("num-processes").means(Processes),
    Opt::value("num-machines").means(Nodes),
    Opt::value("machine-rank").means(NodeRank),
    Opt::value("main-process-ip").means(MasterAddress),
    Opt::value("rdzv-backend").means(RendezvousBackend),
    Opt::value("mixed-precision").means(Precision),
    Opt::value("log-dir").means(OutputFolder),
    Opt::switch("multi-gpu").means(UseGpu),
    Opt::switch("cpu").means(NoGpu),
    Opt::switch("tpu").means(NoGpu),
    Opt::switch("module m"),
    Opt::switch("no-python"),
    Opt::switch("use-deepspeed"),
    Opt::switch("use-fsdp"),
    Opt::switch("same-network"),
];

fn local_ranks<'l>(process: &'l Process<'l>, command: &'l Command<'l>) -> Option<(Value<'l>, u64)> {
    if command.has(NoGpu) {
        return None;
    }
    let (value, all) = command.option(Processes)?.with_count()?;
    // A config file may say how many machines share them.
    let machines = command.option(Nodes).map_or(Some(process.team.pods), Value::count)?;
    Some((value, all.checked_div(machines)?))
}
