//! DeepSpeed's launcher, 0.9 to 0.19.

use crate::program::declaration::{Entry, Launcher, Program, Refusal, Role, Spread};
use crate::program::meaning::Meaning::*;
use crate::program::meaning::Opt;
use crate::program::{Command, Process, Value, parallel};

pub(in crate::program) static PROGRAM: Program = Program {
    title: Some("DeepSpeed"),
    entries: &[Entry::new("deepspeed")],
    options: &[OPTIONS],
    uses_argparse: true,
    doubt,
    refusal,
    role: Role::Launcher(Launcher { spread: Spread::OverGpus, local_ranks, starts_pytorch: true, ..Launcher::DEFAULT }),
    ..Program::DEFAULT
};

const OPTIONS: &[Opt] = &[
    Opt::value("num-gpus").means(ProcessesPerNode).means(GpuCount).means(ReplacesVisibleDevices),
    Opt::value("num-accelerators").means(ProcessesPerNode).means(ReplacesVisibleDevices),
    Opt::value("num-nodes").means(Nodes),
    Opt::value("node-rank").means(NodeRank),
    Opt::value("master-addr").means(MasterAddress),
    Opt::value("hostfile H").means(HostFile),
    Opt::value("include i").means(DeviceList).means(ReplacesVisibleDevices),
    Opt::value("exclude e").means(ReplacesVisibleDevices),
    Opt::switch("no-ssh").means(NoSsh),
    Opt::switch(
        "no-ssh-check module no-python no-local-rank force-multi save-pid elastic-training bind-cores-to-rank quiet q",
    ),
    Opt::value(
        "min-elastic-nodes max-elastic-nodes master-port launcher launcher-args enable-each-rank-log autotuning \
         bind-core-list ssh-port venv-script log-level",
    ),
];

/// Without the option it reads `/job/hostfile`, if that is there.
fn doubt(process: &Process, command: &Command) -> Option<&'static str> {
    let may_have_hosts = command.size(Nodes) != Some(1) || process.mounts_on("job") || process.names_file("hostfile");
    (may_have_hosts && !command.has(NoSsh)).then_some("unless it starts them on the hosts of `/job/hostfile`")
}

fn refusal<'l>(_: &'l Process<'l>, command: &'l Command<'l>) -> Option<Refusal<'l>> {
    let mut counts = [ProcessesPerNode, Nodes].into_iter().filter_map(|meaning| command.option(meaning));
    let count = counts.find(|count| count.count().is_some())?;
    let list = command.option(DeviceList).or_else(|| command.options().get("exclude e"));
    let list = list.filter(|list| list.text().is_some_and(|text| !text.is_empty()))?;
    Some(Refusal::beside(list, count, "Give either the count or the list of devices"))
}

fn local_ranks<'l>(process: &'l Process<'l>, command: &'l Command<'l>) -> Option<(Value<'l>, u64)> {
    let has_host_file =
        command.has(HostFile) || process.adapter().launcher.may_write_hostfile() && process.team.pods > 1;
    if has_host_file && !command.has(NoSsh) {
        return None;
    }
    match command.option(DeviceList).and_then(|list| Some((list, list.text()?.strip_prefix("localhost:")?))) {
        Some((list, indices)) => Some((list, indices.split('@').next()?.split(',').count() as u64)),
        None => parallel::ranks_per_node(process, command),
    }
}
