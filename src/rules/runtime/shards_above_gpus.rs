use super::{at_value, at_word};
use crate::diagnostic::words::{and_list, count, quote};
use crate::program::{Command, Meaning, Sharding, Value};
use crate::rules::{Context, Process, Reporter};
use crate::workload::adapter::{Launcher, Teamwork};

rule! {
    /// A model is cut into more shards than there are GPUs.
    ///
    /// vLLM and SGLang need the product of their tensor, pipeline and data parallel sizes, and TGI one GPU for each
    /// shard. A server that spans a LeaderWorkerSet group or a Ray cluster has the GPUs of all those pods, and one with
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
    follows: "vLLM 0.12, SGLang 0.5 and TGI 3",
    checks: [Process(check)],
}

fn check(process: &Process, _: &Context, report: &mut Reporter) {
    for command in &process.line.commands {
        let Some(Sharding { factors, gpus: needed @ 1.. }) = Sharding::of(process, command) else { continue };
        let is_understood = command.server().is_some_and(|server| server.is_understood);
        let is_sure =
            is_understood && process.gpus.is_some() && command.is_certain && command.options().are_all_known();
        let nodes = process.setting(command, Meaning::Nodes);
        if let Some(nodes) = nodes
            && command.server().is_some_and(|server| server.needs_equal_nodes)
            && !command.has(Meaning::ConfigFile)
            && nodes.count().is_some_and(|nodes| !needed.is_multiple_of(nodes))
        {
            at_value(
                report,
                nodes,
                format_args!(", which does not divide {}, so {} exits", count(needed, "shard"), command.name),
            )
            .help("Make the tensor size times the pipeline size a multiple of the number of nodes")
            .warning_if(!is_sure);
        } else if let Some(first) = factors.first()
            && let Some((gpus, holder)) = supply(process, command, nodes)
            && needed > gpus
        {
            let sizes = and_list(factors.iter().map(|it| format!("{} {}", quote(it.name), it.count().unwrap_or(1))));
            let message =
                format!("{} needs {needed} devices for {sizes}, but {holder} {gpus}, so it never starts", command.name);
            at_word(report, first.node, first.name, message)
                .help(format!("Give it {needed}, or lower the parallel sizes"))
                .warning_if(!is_sure);
        }
    }
}

/// The GPUs within the server's reach, and whose they are.
fn supply(process: &Process, command: &Command, nodes: Option<Value>) -> Option<(u64, &'static str)> {
    let (launcher, teamwork) = (process.adapter().launcher, process.adapter().teamwork);
    let may_span_pods = matches!(teamwork, Teamwork::Gangs | Teamwork::Unknown) && process.team.pods > 1;
    let of_team = || Some((process.team.gpus.filter(|&gpus| gpus > 0)?, "its pods together have"));
    match nodes.map(Value::count) {
        // Any other program may span the whole job.
        _ if command.server().is_none() && process.team.pods > 1 && teamwork != Teamwork::Independent => of_team(),
        Some(Some(nodes @ 2..)) => Some((process.visible_gpus(command)?.saturating_mul(nodes), "that many nodes have")),
        _ if launcher == Launcher::Ray || may_span_pods => of_team(),
        Some(None) => None,
        // A lone pod can reach other pods' GPUs only through a Ray cluster that they have joined.
        _ if process.may_shard_over_ray(command) => None,
        _ => Some((process.visible_gpus(command).or(process.other_devices())?, "its container has")),
    }
}
