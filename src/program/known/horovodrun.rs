//! Horovod's launcher.

use crate::program::declaration::{Entry, Launcher, Program, Role, Spread};
use crate::program::meaning::Meaning::*;
use crate::program::meaning::Opt;
use crate::program::parallel;

pub(in crate::program) static PROGRAM: Program = Program {
    entries: &[Entry::new("horovodrun")],
    options: &[OPTIONS],
    role: Role::Launcher(Launcher {
        spread: Spread::OverSlots { finds_host_file: false, enforces_slots_of: |_| true },
        local_ranks: parallel::ranks_if_alone,
        ..Launcher::DEFAULT
    }),
    ..Program::DEFAULT
};

const OPTIONS: &[Opt] = &[
    Opt::value("num-proc np n").means(Processes),
    Opt::value("hosts H").means(HostList),
    Opt::value("hostfile").means(HostFile),
    Opt::value("host-discovery-script").means(OtherHosts),
    Opt::switch("gloo"),
    Opt::switch("mpi"),
    Opt::switch("verbose"),
];
