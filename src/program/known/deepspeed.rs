//! DeepSpeed's launcher.

use crate::program::declaration::{Entry, Launcher, Program, Role, Spread};
use crate::program::meaning::Meaning::*;
use crate::program::meaning::Opt;
use crate::program::{Command, Process, Value, parallel};

pub(in crate::program) static PROGRAM: Program = Program {
    title: Some("DeepSpeed"),
    entries: &[Entry::new("deepspeed")],
    options: &[OPTIONS],
    role: Role::Launcher(Launcher { spread: Spread::OverGpus, local_ranks, starts_pytorch: true, ..Launcher::DEFAULT }),
    ..Program::DEFAULT
};

const OPTIONS: &[Opt] = &[
    Opt::value("num-gpus").means(ProcessesPerNode).means(GpuCount),
    Opt::value("num-accelerators").means(ProcessesPerNode),
    Opt::value("num-nodes").means(Nodes),
    Opt::value("node-rank").means(NodeRank),
    Opt::value("master-addr").means(MasterAddress),
    Opt::value("hostfile H").means(HostFile),
    Opt::value("include i").means(DeviceList),
    Opt::switch("no-ssh").means(NoSsh),
    Opt::switch("no-ssh-check"),
    Opt::switch("module"),
    Opt::switch("no-python"),
    Opt::switch("no-local-rank"),
    Opt::switch("force-multi"),
    Opt::switch("bind-cores-to-rank"),
];

fn local_ranks<'l>(process: &'l Process<'l>, command: &'l Command<'l>) -> Option<(Value<'l>, u64)> {
    let has_host_file =
        command.has(HostFile) || process.adapter().launcher.may_write_hostfile() && process.team.pods > 1;
    if has_host_file && !command.has(NoSsh) {
        return None;
    }
    match command.option(DeviceList).and_then(|list| Some((list, list.text()?.strip_prefix("localhost:")?))) {
        Some((list, indices)) => Some((list, indices.split(',').count() as u64)),
        None => parallel::ranks_per_node(process, command),
    }
}
