use super::layout::{NODES, joins_peers, node_range};
use super::{at_value, at_word};
use crate::diagnostic::words::count;
use crate::kube::Kind;
use crate::kube::command::Program;
use crate::rules::{Context, Process, Reporter};

rule! {
    /// A command states another number of nodes than the job has pods.
    ///
    /// With too few pods the rendezvous waits until it times out. With too many, or with `--standalone`, they do not
    /// train together. It is an error only in a PyTorchJob, a TrainJob or a LeaderWorkerSet, which no other pods join.
    ///
    /// ```yaml fails TrainJob
    /// trainer: {numNodes: 2, command: [torchrun, --nnodes=4, train.py]}
    /// ```
    /// ```yaml passes TrainJob
    /// trainer: {numNodes: 2, command: [torchrun, train.py]}
    /// ```
    id: "runtime/node-count",
    severity: Error,
    follows: "PyTorch 2, Accelerate, vLLM 0.12 and SGLang 0.5",
    checks: [Process(check)],
}

fn check(process: &Process, cx: &Context, report: &mut Reporter) {
    let pods = process.team.pods;
    let is_closed = match cx.object.kind {
        Some(Kind::TrainJob) if process.group.is_partial && process.group.replicas.node.is_none() => return,
        Some(Kind::PyTorchJob | Kind::TrainJob | Kind::LeaderWorkerSet) => true,
        Some(Kind::JobSet | Kind::VolcanoJob) => false,
        // A single pod may be the master of another object's workers.
        Some(Kind::Job | Kind::CronJob | Kind::StatefulSet) if pods > 1 => false,
        _ => return,
    };
    let has = count(pods, "pod");
    for command in process.line.commands.iter().filter(joins_peers).filter(|command| command.is_certain && pods > 0) {
        let is_one_group = is_closed && command.program.is_launcher();
        if let Some(switch) = command.options().get("standalone").filter(|_| is_one_group && pods > 1) {
            let message =
                format!("`--standalone` is for one node, but the job has {has}, so they do not train together");
            at_word(report, command.node, switch.name, message).help("Remove `--standalone`").warning();
            continue;
        }
        let Some((nodes, (least, most))) = NODES.of(process, command).and_then(|it| Some((it, node_range(it)?))) else {
            continue;
        };
        let help = format!("State {pods}, or change the number of pods");
        if least > pods {
            at_value(
                report,
                nodes,
                format_args!(", but the job has {has}, so {} waits for the rest in vain", command.name),
            )
            .help(help)
            .warning_if(!is_closed || !command.options().are_all_known());
        } else if most < process.peers && most > 1 && !process.is(Kind::JobSet) && command.program != Program::Vllm
            || most < pods && is_one_group
        {
            at_value(report, nodes, format_args!(", but the job has {has}, so they do not form one group"))
                .help(help)
                .warning();
        }
    }
}
