use super::subject::{TRAIN_JOB, TrainJob};
use crate::catalog::is_accelerator;
use crate::document::{Lookup, Node};
use crate::kube::Amounts;
use crate::rules::{Context, Reporter};
use crate::workload::trainer::{INITIALIZERS, NODE, TRAINER_STEP, step_of};

rule! {
    /// A TrainJob's setting never reaches the pods that it is meant for.
    ///
    /// `trainer` and `initializer` go to the runtime's jobs that have the label
    /// `trainer.kubeflow.org/trainjob-ancestor-step`. `resourcesPerNode` needs an `mlPolicy`; under MPI it goes to
    /// the launcher, and to the nodes only with `runLauncherAsNode`.
    ///
    /// ```yaml cluster
    /// {apiVersion: trainer.kubeflow.org/v1alpha1, kind: ClusterTrainingRuntime, metadata: {name: torch},
    ///  spec: {template: {spec: {}}}}
    /// ```
    /// ```yaml fails TrainJob
    /// trainer: {numNodes: 2}
    /// ```
    /// ```yaml passes TrainJob
    /// trainer: null
    /// ```
    id: "kubeflow/ignored-setting",
    severity: Warning,
    gate: Start,
    follows: "Trainer 2.3",
    checks: [Kinds(TRAIN_JOB, check)],
    needs_cluster: true,
}

fn check(cx: &Context, report: &mut Reporter) {
    let Some(job) = TrainJob::of(cx) else { return };
    for (field, name) in INITIALIZERS {
        // A runtime without the job is refused, which another rule says.
        if let Some(setting) = job.spec.at(&["initializer", field])
            && job.runtime.job(name).is_some()
        {
            check_labelled(setting, name, &job, report);
        }
    }
    let is_mpi = job.runtime.policy("mpi").is_some();
    // MPI finds the job for `numNodes` by its name.
    let needs_label = |trainer: &Node| trainer.entries().any(|field| !is_mpi || field.key() != "numNodes");
    let Some(trainer) = job.trainer.filter(needs_label) else { return };
    if !check_labelled(trainer, TRAINER_STEP, &job, report) {
        return;
    }
    let Some(resources) = trainer.get("resourcesPerNode") else { return };
    let misses_nodes = is_mpi
        && !job.runtime.runs_launcher_as_node()
        && job.runtime.job(NODE).is_some_and(|node| step_of(node) != Some(TRAINER_STEP));
    if job.runtime.ml_policy().is_none() {
        report
            .at(resources, format!("{} has no `mlPolicy`, so `resourcesPerNode` is ignored", job.runtime_noun()))
            .help("Add `mlPolicy: {numNodes: 1}` to the runtime");
    } else if misses_nodes && Amounts::new(resources.get("limits")).iter().any(|it| is_accelerator(it.name)) {
        report
            .at(resources, "`resourcesPerNode` goes to the MPI launcher alone, so the nodes get none of these devices")
            .help("Set `runLauncherAsNode: true` in the runtime, or give its job `node` the devices");
    }
}

/// Whether a job of the runtime answers to `step`.
fn check_labelled(setting: Node, step: &str, job: &TrainJob, report: &mut Reporter) -> bool {
    let is_labelled = job.runtime.jobs().any(|own| step_of(own) == Some(step));
    if !is_labelled {
        report
            .at(
                setting,
                format!("{} has no job labelled as its {step}, so `{}` is ignored", job.runtime_noun(), setting.key()),
            )
            .help(format!("Label that job's template `trainer.kubeflow.org/trainjob-ancestor-step: {step}`"));
    }
    is_labelled
}
