//! The launchers of Open MPI, MPICH and Intel MPI, which share their names.

use crate::program::declaration::{Entry, Launcher, Program, Role, Spread};
use crate::program::meaning::Meaning::*;
use crate::program::meaning::Opt;
use crate::program::parallel;

pub(in crate::program) static PROGRAM: Program = Program {
    entries: &[Entry::new("mpirun"), Entry::new("mpiexec")],
    options: &[OPTIONS],
    role: Role::Launcher(Launcher {
        // Only Open MPI writes `-H`. The others put several ranks in a slot.
        spread: Spread::OverSlots { finds_host_file: true, enforces_slots_of: |hosts| hosts.name == "-H" },
        local_ranks: parallel::ranks_if_alone,
        ..Launcher::DEFAULT
    }),
    ..Program::DEFAULT
};

const OPTIONS: &[Opt] = &[
    Opt::value("np n c").means(Processes),
    Opt::value("npernode N").means(ProcessesPerNode),
    Opt::value("host hosts H").means(HostList),
    Opt::value("hostfile").means(HostFile),
    Opt::value("machinefile f").means(OtherHosts),
    Opt::switch("allow-run-as-root").means(AllowRoot).or_variable("OMPI_ALLOW_RUN_AS_ROOT"),
    Opt::switch("oversubscribe"),
    Opt::switch("tag-output"),
    Opt::switch("report-bindings"),
    Opt::switch("display-map"),
    Opt::switch("use-hwthread-cpus"),
    Opt::switch("verbose v"),
    Opt::pair("mca"),
    Opt::pair("gmca"),
    Opt::pair("prtemca"),
    Opt::pair("pmixmca"),
    Opt::pair("genv"),
    Opt::pair("env"),
];
