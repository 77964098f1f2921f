//! ColossalAI's launcher, which is built on torchrun.

use crate::program::declaration::{Entry, Launcher, Program, Role};
use crate::program::meaning::Meaning::*;
use crate::program::meaning::Opt;

pub(in crate::program) static PROGRAM: Program = Program {
    entries: &[Entry::new("colossalai").then("run")],
    options: &[OPTIONS],
    doubt: |_, command| command.has(OtherHosts).then_some("unless it starts them on other hosts"),
    role: Role::Launcher(Launcher { starts_pytorch: true, ..Launcher::DEFAULT }),
    ..Program::DEFAULT
};

const OPTIONS: &[Opt] = &[
    Opt::value("nproc-per-node").means(ProcessesPerNode),
    Opt::value("host H").means(OtherHosts),
    Opt::value("hostfile").means(OtherHosts),
    // `--num_nodes` only picks among those hosts.
    Opt::value("num-nodes include exclude master-addr master-port extra-launch-args ssh-port"),
];
