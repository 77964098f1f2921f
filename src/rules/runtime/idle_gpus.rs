use super::at_word;
use super::layout::{NODES, Sharding};
use crate::kube::command::Program;
use crate::rules::{Context, Process, Reporter};

rule! {
    /// A model server is given more GPUs than it is told to use.
    ///
    /// vLLM and SGLang use one GPU unless a parallel size says otherwise. The others stay idle, and a model that needs
    /// them runs out of memory.
    ///
    /// ```yaml fails pod
    /// hostIPC: true
    /// containers: {0: {command: [vllm, serve, /models/chat], resources: {limits: {nvidia.com/gpu: 4}}}}
    /// ```
    /// ```yaml passes pod
    /// hostIPC: true
    /// containers: {0: {command: [vllm, serve, /models/chat, -tp, "4"], resources: {limits: {nvidia.com/gpu: 4}}}}
    /// ```
    id: "runtime/idle-gpus",
    severity: Warning,
    gate: Start,
    follows: "vLLM 0.12 and SGLang 0.5",
    checks: [Process(check)],
}

fn check(process: &Process, _: &Context, report: &mut Reporter) {
    let mut servers = process.line.commands.iter().filter(|it| matches!(it.program, Program::Vllm | Program::Sglang));
    let (Some(server), None) = (servers.next(), servers.next()) else { return };
    let options = server.options();
    // A config file, or a kind of parallelism that is not counted here, may use the rest.
    let may_use_more = options.has("config")
        || ["context-parallel", "data-parallel-", "data_parallel_"].iter().any(|part| options.mentions(part))
        || !options.are_all_known()
        || NODES.of(process, server).is_some();
    if let Some((sharding, gpus)) = Sharding::of(process, server).zip(process.visible_gpus(server))
        && (1..gpus).contains(&sharding.gpus)
        && server.is_certain
        && !may_use_more
    {
        let (node, word) = sharding.factors.first().map_or((server.node, ""), |factor| (factor.node, factor.name));
        let message =
            format!("{} uses {} of its container's {gpus} GPUs, so the rest stay idle", server.name, sharding.gpus);
        at_word(report, node, word, message)
            .help(format!("Pass `--tensor-parallel-size {gpus}`, or ask for fewer GPUs"));
    }
}
