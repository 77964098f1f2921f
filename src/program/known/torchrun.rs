//! PyTorch's launcher up to 2.16, and the older `torch.distributed.launch`.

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
    uses_argparse: true,
    role: ROLE,
    image: Some(OfficialImage {
        path: "pytorch/pytorch",
        product: "PyTorch",
        newest: (2, 16),
        is_debian_as_root: true,
    }),
    dashes_since: Some(Change { version: (2, 0), help: "Write the option with underscores, or use PyTorch 2" }),
    ..Program::DEFAULT
};

pub(super) const ROLE: Role =
    Role::Launcher(Launcher { local_ranks, starts_pytorch: true, is_set_up_by_operator: true, ..Launcher::DEFAULT });

const PROCESSES: &str = "PET_NPROC_PER_NODE";

pub(super) const OPTIONS: &[Opt] = &[
    Opt::value("nproc-per-node").means(ProcessesPerNode).or_variable(PROCESSES),
    Opt::value("nnodes").means(Nodes).or_variable("PET_NNODES"),
    Opt::value("node-rank").means(NodeRank).or_variable("PET_NODE_RANK"),
    Opt::value("master-addr").means(MasterAddress).or_variable("PET_MASTER_ADDR"),
    Opt::value("rdzv-backend").means(RendezvousBackend).or_variable("PET_RDZV_BACKEND"),
    Opt::value("rdzv-endpoint").means(RendezvousEndpoint).or_variable("PET_RDZV_ENDPOINT"),
    Opt::value("log-dir").means(OutputFolder),
    Opt::switch("standalone").means(Standalone),
    Opt::switch("module m no-python run-path use-env virtual-local-rank"),
    Opt::value(
        "rdzv-id rdzv-conf max-restarts monitor-interval start-method event-log-handler role redirects r tee t \
         log-line-prefix-template local-ranks-filter duplicate-stdout-filters duplicate-stderr-filters master-port \
         local-addr logs-specs numa-binding signals-to-handle shutdown-timeout exit-barrier-timeout",
    ),
];

/// The operator turns the job's own count into the variable, over any in `env`. The command line may set it again.
fn local_ranks<'l>(process: &'l Process<'l>, command: &'l Command<'l>) -> Option<(Value<'l>, u64)> {
    let of_job = || process.processes_per_node().filter(|_| !process.line.may_set(command, PROCESSES));
    let stated = command.option(ProcessesPerNode).or_else(of_job);
    stated.or_else(|| process.setting(command, ProcessesPerNode))?.with_count()
}
