use std::collections::BTreeSet;

use super::subject::{RUNTIMES, TRAIN_JOB, TrainJob};
use crate::diagnostic::GateId;
use crate::diagnostic::words::{and_list, quote};
use crate::document::{Lookup, Node};
use crate::rules::{Context, Reporter};
use crate::workload::trainer::{LAUNCHER, NODE, Runtime};

rule! {
    /// A runtime's `mlPolicy` does not fit its jobs, or the TrainJob that uses it.
    ///
    /// It has one of `torch`, `mpi`, `jax`, `xgboost` and `flux`. Torch's `envInjection` names containers that
    /// exist, other than `node`. MPI with `runLauncherAsNode` needs the jobs `launcher` and `node` for several nodes.
    /// Flux needs a process on each node, and keeps the name `flux-installer` for itself.
    ///
    /// ```yaml fails ClusterTrainingRuntime
    /// mlPolicy: {torch: {}, mpi: {}}
    /// ```
    /// ```yaml passes ClusterTrainingRuntime
    /// mlPolicy: {torch: {}}
    /// ```
    id: "kubeflow/ml-policy",
    severity: Error,
    gate: Operator,
    follows: "Trainer 2.3",
    checks: [Kinds(RUNTIMES, check_runtime), Kinds(TRAIN_JOB, check_train_job)],
}

const NOT_STORED: &str = "the API server refuses it";

fn check_runtime(cx: &Context, report: &mut Reporter) {
    let runtime = Runtime::new(cx.object.root);
    let is_framework =
        |part: &Node| part.is_map() && matches!(part.key(), "torch" | "mpi" | "jax" | "xgboost" | "flux");
    let frameworks = runtime.ml_policy().entries().filter(is_framework);
    if let Some(second) = frameworks.clone().nth(1) {
        let all = and_list(frameworks.map(|policy| quote(policy.key())));
        report
            .at_key(second, format!("`mlPolicy` has {all} but may have only one, so {NOT_STORED}"))
            .at_gate(GateId::ApiServer)
            .help("Keep one, and write a runtime for each framework");
    }
    if let Some((processes, problem)) = too_few_processes(runtime.policy("flux")) {
        report
            .at(processes, format!("{problem}, so {NOT_STORED}"))
            .at_gate(GateId::ApiServer)
            .help("Ask for 1 or more");
    }
    for (_, container) in injection_targets(runtime).filter(|(_, container)| container.str() == Some(NODE)) {
        report
            .at(container, format!("`envInjection` may not name the container `node`, so {NOT_STORED}"))
            .at_gate(GateId::ApiServer)
            .help("Remove it: that container always gets the variables");
    }
    for (node, problem, help) in unusable_parts(runtime) {
        report.at(node, format!("{problem}, so every TrainJob on this runtime is refused")).help(help);
    }
}

fn check_train_job(cx: &Context, report: &mut Reporter) {
    let Some(job) = TrainJob::of(cx) else { return };
    for (node, problem, help) in unusable_parts(job.runtime) {
        job.refuse(report, node, &problem).help(help);
    }
    if let Some((processes, problem)) = job.runtime.policy("flux").and(too_few_processes(job.trainer)) {
        job.refuse(report, processes, &problem).help("Ask for 1 or more");
    }
    let nodes =
        job.trainer.get("numNodes").filter(|nodes| nodes.int() >= Some(2) && job.runtime.runs_launcher_as_node());
    let lacking = || [LAUNCHER, NODE].into_iter().find(|name| job.runtime.job(name).is_none());
    if let Some((nodes, lacking)) = nodes.and_then(|nodes| Some((nodes, lacking()?))) {
        let problem = format!("`numNodes` is {}, but {} has no job `{lacking}`", nodes.text(), job.runtime_noun());
        job.refuse(report, nodes, &problem)
            .help("Ask for 1 node, or use a runtime with the jobs `launcher` and `node`");
    }
}

fn too_few_processes(holder: Option<Node<'_>>) -> Option<(Node<'_>, String)> {
    let processes = holder.get("numProcPerNode")?;
    let count = processes.int().filter(|&count| count < 1)?;
    Some((processes, format!("`numProcPerNode` is {count}, but Flux needs a process on each node")))
}

/// The name of a job, and that of a container in it.
fn injection_targets(runtime: Runtime<'_>) -> impl Iterator<Item = (&str, Node<'_>)> {
    runtime.policy("torch").at(&["envInjection", "targets"]).items().flat_map(|target| {
        target.get("containerNames").items().filter_map(move |name| Some((target.get("jobName").str()?, name)))
    })
}

/// What the operator sees only when a TrainJob uses the runtime: the place, the problem and the help.
fn unusable_parts(runtime: Runtime<'_>) -> Vec<(Node<'_>, String, &'static str)> {
    let mut parts = Vec::new();
    if injection_targets(runtime).next().is_some() {
        let containers =
            runtime.jobs().flat_map(|job| job.containers().map(move |own| (job.name, own.get("name").str())));
        let containers: BTreeSet<_> = containers.collect();
        for (job, name) in injection_targets(runtime).filter(|(job, name)| !containers.contains(&(job, name.str()))) {
            let problem =
                format!("`envInjection` names {} of job {}, which the runtime lacks", name.describe(), quote(job));
            parts.push((name, problem, "Name a job and a container of the runtime"));
        }
    }
    let node_pod = runtime.policy("flux").and_then(|_| runtime.job(NODE)?.pod_spec());
    let mut names = node_pod.get("initContainers").items().filter_map(|container| container.get("name"));
    if let Some(name) = names.find(|name| name.text() == "flux-installer") {
        parts.push((
            name,
            "Flux adds an init container `flux-installer` of its own".into(),
            "Give this one another name",
        ));
    }
    parts
}
