//! The launchers of Open MPI 4 and 5, MPICH and Intel MPI, which share their names.

use crate::program::declaration::{Entry, Launcher, Program, Role, Spread};
use crate::program::meaning::Meaning::*;
use crate::program::meaning::Opt;
use crate::program::{Command, Process, parallel};

pub(in crate::program) static PROGRAM: Program = Program {
    entries: &[Entry::new("mpirun"), Entry::new("mpiexec")],
    options: &[OPTIONS],
    doubt,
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
    Opt::value("machinefile f default-hostfile rankfile rf").means(OtherHosts),
    Opt::value("app tune am amca configfile").means(ConfigFile),
    Opt::switch("allow-run-as-root").means(AllowRoot).or_variable("OMPI_ALLOW_RUN_AS_ROOT"),
    Opt::pair("mca gmca omca gomca prtemca pmixmca"),
    Opt::switch(
        "verbose v quiet q oversubscribe nooversubscribe tag-output timestamp-output merge-stderr-to-stdout xml \
         report-bindings report-state-on-timeout report-child-jobs-separately get-stack-traces index-argv-by-rank \
         preload-binary s do-not-resolve display-map display-devel-map display-diffable-map display-topo \
         display-allocation display-devel-allocation display-comm display-comm-finalize nolocal bycore bynode byslot \
         pernode use-hwthread-cpus bind-to-core bind-to-socket set-cwd-to-session-dir tv debug debug-devel d \
         debug-daemons debug-daemons-file output-proctable leave-session-attached noprefix no-app-prefix \
         show-progress use-regexp enable-recovery disable-recovery continuous novm fwd-mpirun-port fwd-environment \
         parseable parsable no-aggregate-help uniform-nodes hetero-nodes",
    ),
    Opt::value(
        "x map-by mapby rank-by rankby bind-to bindto ppr npersocket cpus-per-proc cpus-per-rank cpu-list cpu-set \
         wdir wd path prefix tmpdir timeout spawn-timeout output output-filename output-directory xml-file xterm \
         stdin display report-pid report-uri report-events launch-agent preload-files max-vm-size max-restarts \
         ompi-server debugger personality forward-signals pset with-ft initial-errhandler stream-buffering \
         memory-alloc-kinds gpu-support",
    ),
    // Those of MPICH and Intel MPI.
    Opt::pair("genv env").means(OfNamesake),
    Opt::switch(
        "genvnone genvall envnone envall prepend-rank l enable-x disable-x print-all-exitcodes skip-launch-node \
         disable-auto-cleanup enable-auto-cleanup disable-hostname-propagation enable-hostname-propagation",
    )
    .means(OfNamesake),
    Opt::value(
        "ppn genvlist envlist hostlist machinelist launcher launcher-exec bootstrap bootstrap-exec rmk binding \
         membind iface prepend-pattern outfile-pattern errfile-pattern gpus-per-proc",
    )
    .means(OfNamesake),
];

/// Open MPI takes each of its parameters from `--mca`, from a variable and from files under `.openmpi`.
fn doubt(process: &Process, command: &Command) -> Option<&'static str> {
    let names_hosts =
        |name: &str| name.ends_with("_hostfile") || name.ends_with("rankfile") || name.ends_with("_files");
    let sets_hosts = command.options().words.iter().any(|word| names_hosts(&word.text))
        || process.variable_uses().any(|it| it.name.contains("_MCA_") && names_hosts(it.name) && it.node.is_written());
    let may_oversubscribe = process.line.variable(command, "OMPI_MCA_rmaps_base_oversubscribe").is_some();
    if command.has(OfNamesake) {
        Some("unless this is not Open MPI, as its options suggest")
    } else {
        (sets_hosts || may_oversubscribe || process.mounts_on("openmpi"))
            .then_some("unless one of Open MPI's parameters changes that")
    }
}
