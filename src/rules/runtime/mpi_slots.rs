use super::at_value;
use super::layout::{MPI_RANKS, NODES, PROCESSES};
use super::process::gpus;
use crate::diagnostic::words::count;
use crate::document::Lookup;
use crate::kube::Kind;
use crate::kube::command::{Command, Program};
use crate::rules::{Context, Process, Reporter};
use crate::workload::trainer::{NODE, Runtime};
use crate::workload::{self, Group};

rule! {
    /// `mpirun` asks for more ranks than the job's hosts have slots.
    ///
    /// Each worker has `slotsPerWorker` slots, or 1, and Open MPI starts nothing if they are too few. Other MPIs put
    /// several ranks in a slot. It is a warning when the slots are enough, but the workers' GPUs are not, and
    /// when deepspeed asks the same hosts for too much.
    ///
    /// ```yaml fails MPIJob
    /// mpiReplicaSpecs: {Worker: {replicas: 1}}
    /// ```
    /// ```yaml passes MPIJob
    /// mpiReplicaSpecs: {Worker: {replicas: 2}}
    /// ```
    id: "runtime/mpi-slots",
    severity: Error,
    gate: Start,
    follows: "Open MPI 4 and 5, under MPI Operator 0.7 and Trainer 2.3",
    checks: [Process(check), Process(check_deepspeed)],
}

const HOST_FILE: &str = "/etc/mpi/hostfile";

struct Hosts {
    count: u64,
    slots: u64,
    gpus: Option<u64>,
    is_open_mpi: bool,
}

fn check(process: &Process, _: &Context, report: &mut Reporter) {
    let is_mpi = |command: &&Command| matches!(command.program, Program::Mpirun | Program::Horovodrun);
    for command in process.line.commands.iter().filter(is_mpi) {
        let options = command.options();
        let on_each = options.get("npernode N");
        let Some((value, ranks)) = options.get(MPI_RANKS).or(on_each).and_then(|value| Some((value, value.count()?)))
        else {
            continue;
        };
        let oversubscribes = ["oversubscribe", "OVERSUBSCRIBE"].iter().any(|word| process.mention(word).is_some());
        if oversubscribes || !options.are_all_known() {
            continue;
        }
        let has_own_hosts = options.has("H host hosts machinefile f host-discovery-script")
            || options
                .get("hostfile")
                .map_or(command.program == Program::Horovodrun, |file| file.text() != Some(HOST_FILE));
        let hosts = if has_own_hosts { listed_hosts(command) } else { job_hosts(process) };
        let Some(Hosts { count: hosts, slots, gpus, is_open_mpi }) = hosts else { continue };
        let (all_slots, on) = (hosts.saturating_mul(slots), count(hosts, "host"));
        let ranks = if options.has(MPI_RANKS) { ranks } else { ranks.saturating_mul(hosts) };
        if ranks > all_slots {
            let outcome = if is_open_mpi { "no rank starts" } else { "ranks share slots" };
            at_value(
                report,
                value,
                format_args!(", but there are only {} on {on}, so {outcome}", count(all_slots, "slot")),
            )
            .help(format!("Start {all_slots} ranks, or add workers or slots"))
            .warning_if(!is_open_mpi || !command.is_certain || on_each.is_some());
        } else if let Some(gpus) = gpus.filter(|&gpus| gpus > 0 && ranks > gpus.saturating_mul(hosts)) {
            at_value(
                report,
                value,
                format_args!(", but each of {on} has {}, so some ranks have none of their own", count(gpus, "GPU")),
            )
            .help("Give each worker as many GPUs as it has slots")
            .warning();
        }
    }
}

fn check_deepspeed(process: &Process, _: &Context, report: &mut Reporter) {
    let Some(command) = process.line.commands.iter().find(|command| command.program == Program::DeepSpeed) else {
        return;
    };
    let reads_host_file = command.options().get("hostfile H").is_some_and(|file| file.text() == Some(HOST_FILE));
    let Some(hosts) = job_hosts(process).filter(|_| reads_host_file) else { return };
    for (setting, supply, noun) in [(NODES, Some(hosts.count), "host"), (PROCESSES, hosts.gpus, "GPU")] {
        if let Some((asked, supply)) = setting.of(process, command).zip(supply)
            && supply > 0
            && asked.count() > Some(supply)
        {
            at_value(
                report,
                asked,
                format_args!(", but DeepSpeed finds only {}, so it fails to start", count(supply, noun)),
            )
            .help(format!("Pass {supply}, or enlarge the job"))
            .warning();
        }
    }
}

/// Hosts given as `-H a:4,b:4`, if all have the same slots.
fn listed_hosts(command: &Command) -> Option<Hosts> {
    let options = command.options();
    let list =
        options.get("H host hosts").filter(|_| options.all().filter(|it| it.name.contains(['H', 'h'])).count() == 1)?;
    let mut slots = list.text()?.split(',').map(|host| host.split_once(':')?.1.parse::<u64>().ok());
    let (count, first) = (slots.clone().count() as u64, slots.next()??);
    let is_open_mpi = command.program == Program::Horovodrun || list.name == "-H";
    slots.all(|other| other == Some(first)).then_some(Hosts { count, slots: first, gpus: None, is_open_mpi })
}

/// The hosts that the operator writes into the launcher's host file.
fn job_hosts(process: &Process) -> Option<Hosts> {
    let (workload, spec) = (process.workload, process.workload.object.spec());
    let named = |role: &str| workload.groups.iter().find(|group| group.role.eq_ignore_ascii_case(role));
    let gpus_of = |group: &Group| gpus(group, group.main_container()?);
    if !process.group.is_chief || !process.is_main() {
        return None;
    }
    let (workers, slots, has_launcher, implementation) = if process.is(Kind::MpiJob) {
        let workers = named("worker").filter(|_| workload.object.version != "v1alpha1")?;
        let slots = spec.get("slotsPerWorker").map_or(Some(1), |slots| workload::count(Some(slots)))?;
        // Before v2beta1 a launcher with GPUs of its own may run ranks.
        let has_launcher = spec.get("runLauncherAsWorker").is_true()
            || workload.object.version != "v2beta1" && process.gpus != Some(0);
        (workers, slots, has_launcher, spec.get("mpiImplementation"))
    } else {
        let runtime = Runtime::new(workload.base?.listed.root);
        let (policy, nodes) = (runtime.policy("mpi")?, named(NODE)?);
        // Where the runtime says 1, Trainer gives a slot to each GPU.
        let by_runtime = || match workload::count(policy.get("numProcPerNode")) {
            Some(slots @ 2..) => Some(slots),
            _ => Some(gpus_of(nodes)?.max(process.gpus?).max(1)),
        };
        let slots = workload::count(spec.at(&["trainer", "numProcPerNode"])).or_else(by_runtime)?;
        (nodes, slots, runtime.runs_launcher_as_node(), policy.get("mpiImplementation"))
    };
    let is_open_mpi = implementation.str().is_none_or(|name| name == "OpenMPI");
    let count = workers.replicas.max + u64::from(has_launcher);
    (count > 0 && slots > 0).then(|| Hosts { count, slots, gpus: gpus_of(workers), is_open_mpi })
}
