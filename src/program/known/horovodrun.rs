//! Horovod's launcher, 0.28.

use crate::program::declaration::{Entry, Launcher, Program, Role, Spread};
use crate::program::meaning::Meaning::*;
use crate::program::meaning::Opt;
use crate::program::parallel;

pub(in crate::program) static PROGRAM: Program = Program {
    entries: &[Entry::new("horovodrun")],
    options: &[OPTIONS],
    uses_argparse: true,
    role: Role::Launcher(Launcher {
        spread: Spread::OverSlots { finds_host_file: false, enforces_slots_of: |_| true },
        local_ranks: parallel::ranks_if_alone,
        ..Launcher::DEFAULT
    }),
    ..Program::DEFAULT
};

const OPTIONS: &[Opt] = &[
    Opt::value("config-file").means(ConfigFile),
    Opt::value("num-proc np n").means(Processes),
    Opt::value("hosts H").means(HostList),
    Opt::value("hostfile").means(HostFile),
    Opt::value("host-discovery-script").means(OtherHosts),
    Opt::pair("blacklist-cooldown-range"),
    Opt::switch(
        "gloo mpi jsrun verbose disable-cache hierarchical-allreduce hierarchical-allgather torus-allreduce autotune \
         timeline-mark-cycles stall-check mpi-threads-disable tcp log-with-timestamp log-without-timestamp \
         prefix-output-with-timestamp prefix-timestamp log-hide-timestamp",
    ),
    Opt::value(
        "start-timeout network-interfaces network-interface output-filename ssh-port p ssh-identity-file i \
         fusion-threshold-mb cycle-time-ms cache-capacity autotune-log-file autotune-warmup-samples \
         autotune-steps-per-sample autotune-bayes-opt-max-samples autotune-gaussian-process-noise min-np min-num-proc \
         max-np max-num-proc slots-per-host elastic-timeout reset-limit timeline-filename \
         stall-check-warning-time-seconds stall-check-shutdown-time-seconds mpi-args binding-args num-nccl-streams \
         thread-affinity gloo-timeout-seconds log-level",
    ),
];
