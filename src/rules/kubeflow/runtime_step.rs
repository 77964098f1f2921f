use super::container::misnamed;
use super::subject::RUNTIMES;
use crate::diagnostic::words::quote;
use crate::rules::{Context, Reporter};
use crate::workload::trainer::{INITIALIZERS, NODE, Runtime, TRAINER_STEP, step_of};

rule! {
    /// A runtime's trainer or initializer job is not in the form that Trainer needs.
    ///
    /// The label `trainer.kubeflow.org/trainjob-ancestor-step` marks a job as `trainer`, `dataset-initializer` or
    /// `model-initializer`. Such a job has one replica, and a container named `node` or after its initializer.
    ///
    /// ```yaml fails ClusterTrainingRuntime
    /// template: {spec: {replicatedJobs: {0: {replicas: 4}}}}
    /// ```
    /// ```yaml passes ClusterTrainingRuntime
    /// mlPolicy: {numNodes: 4}
    /// ```
    id: "kubeflow/runtime-step",
    severity: Error,
    gate: Operator,
    follows: "Trainer 2.3",
    checks: [Kinds(RUNTIMES, check)],
}

const REFUSED: &str = "the operator refuses the runtime";

fn check(cx: &Context, report: &mut Reporter) {
    for job in Runtime::new(cx.object.root).jobs() {
        let (step, wanted) = match step_of(job) {
            Some(TRAINER_STEP) => (TRAINER_STEP, NODE),
            Some(step) if INITIALIZERS.iter().any(|&(_, name)| name == step) => (step, step),
            _ => continue,
        };
        let subject = || format!("The {step} job {}", quote(job.name));
        if job.replicas() != 1 {
            let message = format!("{} has {} replicas but must have 1, so {REFUSED}", subject(), job.replicas());
            report
                .at_field(job.node, "replicas", message)
                .help("Remove `replicas`; `numNodes` sets the number of pods");
        }
        if let Some(name) = job.pod_spec().and_then(|spec| misnamed(spec, wanted)) {
            report
                .at(name, format!("{} has no container named `{wanted}`, so {REFUSED}", subject()))
                .help(format!("Name its main container `{wanted}`"))
                .replacement(format!("Name it `{wanted}`"), false, name, wanted.into());
        }
    }
}
