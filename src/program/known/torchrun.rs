//! PyTorch's launcher, and the older `torch.distributed.launch`.

use crate::program::declaration::{Change, Entry, Launcher, OfficialImage, Program, Role};
use crate::program::meaning::Meaning::*;
use crate::program::meaning::Opt;
use crate::program::{Command, Process, Value};

pub(in crate::program) static PROGRAM: Program = Program {
    entries: &[
        Entry::new("torchrun").added_in((1, 10), "Use PyTorch 1.10 or later, or `python -m torch.distributed.launch`"),
        Entry::new("torch.distributed.run"),
        Entry::new("torch.distributed.launch"),
    ],
    options: &[OPTIONS],
    role: ROLE,
    image: Some(OfficialImage { path: "pytorch/pytorch", product: "PyTorch", is_debian_as_root: true }),
    dashes_since: Some(Change { version: (2, 0), help: "Write the option with underscores, or use PyTorch 2" }),
    ..Program::DEFAULT
};

pub(super) const ROLE: Role =
    Role::Launcher(Launcher { local_ranks, starts_pytorch: true, is_set_up_by_operator: true, ..Launcher::DEFAULT });

pub(super) const OPTIONS: &[Opt] = &[
    Opt::value("nproc-per-node nproc").means(ProcessesPerNode).or_variable("PET_NPROC_PER_NODE"),
    Opt::value("nnodes nnode").means(Nodes).or_variable("PET_NNODES"),
    Opt::value("node-rank").means(NodeRank).or_variable("PET_NODE_RANK"),
    Opt::value("master-addr").means(MasterAddress).or_variable("PET_MASTER_ADDR"),
    Opt::value("rdzv-backend").means(RendezvousBackend).or_variable("PET_RDZV_BACKEND"),
    Opt::value("rdzv-endpoint").means(RendezvousEndpoint).or_variable("PET_RDZV_ENDPOINT"),
    Opt::value("log-dir").means(OutputFolder),
    Opt::switch("standalone").means(Standalone),
    Opt::switch("module m"),
    Opt::switch("no-python"),
    Opt::switch("run-path"),
    Opt::switch("use-env"),
];

/// The operator turns the job's own count into the variable, over any that the user has set.
fn local_ranks<'l>(process: &'l Process<'l>, command: &'l Command<'l>) -> Option<(Value<'l>, u64)> {
    let stated = command.option(ProcessesPerNode).or_else(|| process.processes_per_node());
    stated.or_else(|| process.setting(command, ProcessesPerNode))?.with_count()
}
