use super::{at_value, at_word, lower_for};
use crate::diagnostic::words::{and_list, count, quote};
use crate::program::{Command, Doubt, Meaning, Sharding, Value};
use crate::rules::{Context, Process, Reporter};
use crate::workload::adapter::{Launcher, Teamwork};

rule! {
    /// A model is cut into more shards than there are GPUs.
    ///
    /// vLLM and SGLang need the product of their tensor, pipeline and data parallel sizes (in vLLM, also the prefill
    /// context's), and TGI one GPU for each shard.
    ///
    /// A server that spans a LeaderWorkerSet group or a Ray cluster has the GPUs of all those pods, and one with
    /// `--nnodes` needs an equal share on each node. The same sizes give a warning in other programs, such as Megatron.
    ///
    /// ```yaml fails container
    /// command: [vllm, serve, /models/chat, --tensor-parallel-size=2]
    /// resources: {limits: {nvidia.com/gpu: 1}}
    /// ```
    /// ```yaml passes container
    /// command: [vllm, serve, /models/chat]
    /// resources: {limits: {nvidia.com/gpu: 1}}
    /// ```
    id: "runtime/shards-above-gpus",
    severity: Error,
    gate: Start,
    follows: "vLLM 0.36, SGLang 1.0 and TGI 3.3",
    checks: [Process(check)],
}

fn check(process: &Process, _: &Context, report: &mut Reporter) {
    for command in &process.line.commands {
        let Some(Sharding { factors, gpus: needed @ 1.., on_all_nodes, .. }) = Sharding::of(process, command) else {
            continue;
        };
        let is_understood = command.server().is_some_and(|server| server.is_understood);
        let nodes = process.setting(command, Meaning::Nodes);
        let finding = if let Some((nodes, shards)) = nodes.zip(on_all_nodes)
            && command.server().is_some_and(|server| server.needs_equal_nodes)
            && nodes.count().is_some_and(|nodes| nodes > 1 && !shards.is_multiple_of(nodes))
            && command.shows_all_options()
        {
            let rest = format_args!(", which does not divide {}, so {} exits", count(shards, "shard"), command.name);
            at_value(report, nodes, rest)
                .help("Make the product of the parallel sizes a multiple of the number of nodes")
        } else if let Some(first) = factors.first()
            && let Some((gpus, holder)) = supply(process, command, nodes)
            && needed > gpus
        {
            let sizes = and_list(factors.iter().map(|it| format!("{} {}", quote(it.name), it.count().unwrap_or(1))));
            let message =
                format!("{} needs {needed} devices for {sizes}, but {holder} {gpus}, so it never starts", command.name);
            at_word(report, first.node, first.name, message)
                .help(format!("Give it {needed}, or lower the parallel sizes"))
        } else {
            continue;
        };
        let doubt = process.doubt(command).or_else(|| other_ray_cluster(process, command));
        lower_for(finding.warning_if(!is_understood || process.gpus.is_none()), doubt);
    }
}

fn other_ray_cluster(process: &Process, command: &Command) -> Option<Doubt<'static>> {
    let may_join = process.adapter().launcher != Launcher::Ray
        && process.may_shard_over_ray(command)
        && process.names_variable("RAY_ADDRESS");
    may_join.then_some(Doubt::Other("unless `RAY_ADDRESS` leads to a larger Ray cluster"))
}

/// The GPUs within the server's reach, and whose they are.
fn supply(process: &Process, command: &Command, nodes: Option<Value>) -> Option<(u64, &'static str)> {
    let (launcher, teamwork) = (process.adapter().launcher, process.adapter().teamwork);
    // An operator that we do not follow in full may add the options that join the pods.
    let stays_in_pod = teamwork == Teamwork::Gangs && !process.adapter().may_complete_pods && command.stays_in_pod();
    let may_span_pods = matches!(teamwork, Teamwork::Gangs | Teamwork::Unknown) && process.team.pods > 1;
    let of_team = || Some((process.team.gpus.filter(|&gpus| gpus > 0)?, "its pods together have"));
    match nodes.map(Value::count) {
        // Any other program may span the whole job.
        _ if command.server().is_none() && process.team.pods > 1 && teamwork != Teamwork::Independent => of_team(),
        Some(Some(nodes @ 2..)) if !command.has(Meaning::UseRay) => {
            Some((process.visible_gpus(command)?.saturating_mul(nodes), "that many nodes have"))
        }
        _ if launcher == Launcher::Ray || may_span_pods && (!stays_in_pod || nodes.is_some()) => of_team(),
        Some(None) => None,
        // A lone pod can reach other pods' GPUs only through a Ray cluster that they have joined.
        _ if process.may_shard_over_ray(command) => None,
        _ => {
            let gpus = process.visible_gpus(command).or(process.other_devices())?;
            Some(match command.option(Meaning::FirstGpu).and_then(Value::count) {
                Some(skipped @ 1..) => (gpus.saturating_sub(skipped), "from its first GPU on, its container has"),
                _ => (gpus, "its container has"),
            })
        }
    }
}
