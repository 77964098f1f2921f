//! A TrainingRuntime or ClusterTrainingRuntime, and the names by which Trainer finds its parts.

use crate::cluster::{Facts, Found};
use crate::document::{Lookup, Node};
use crate::kube::{Kind, Object};
use crate::workload::jobset::ReplicatedJob;

/// The job that trains, and the container that does it.
pub const NODE: &str = "node";
pub const LAUNCHER: &str = "launcher";
pub const TRAINER_STEP: &str = "trainer";
/// Each field of `spec.initializer`, and the name of its step, its job and its container.
pub const INITIALIZERS: [(&str, &str); 2] = [("dataset", "dataset-initializer"), ("model", "model-initializer")];

#[derive(Clone, Copy)]
pub struct Runtime<'a> {
    pub spec: Option<Node<'a>>,
}

impl<'a> Runtime<'a> {
    pub fn new(root: Node<'a>) -> Self {
        Self { spec: root.get("spec") }
    }

    pub fn ml_policy(self) -> Option<Node<'a>> {
        self.spec.get("mlPolicy")
    }

    /// `torch`, `mpi` or another part of `mlPolicy`.
    pub fn policy(self, name: &str) -> Option<Node<'a>> {
        self.ml_policy().get(name)
    }

    pub fn runs_launcher_as_node(self) -> bool {
        self.policy("mpi").get("runLauncherAsNode").is_true()
    }

    /// As the runtime has them, before any TrainJob's changes.
    pub fn jobs(self) -> impl Iterator<Item = ReplicatedJob<'a>> + Clone {
        ReplicatedJob::all(self.spec.at(&["template", "spec"]))
    }

    pub fn job(self, name: &str) -> Option<ReplicatedJob<'a>> {
        self.jobs().find(|job| job.name == name)
    }
}

/// The part of a TrainJob that a job of the runtime answers to.
pub fn step_of(job: ReplicatedJob<'_>) -> Option<&str> {
    job.node.at(&["template", "metadata", "labels", "trainer.kubeflow.org/trainjob-ancestor-step"]).str()
}

/// The kind that a `runtimeRef` means, or the field by which it means none that Trainer knows.
pub fn runtime_kind(reference: Node<'_>) -> Result<Kind, Node<'_>> {
    let written = |key| reference.get(key).filter(|field| field.str().is_some());
    match (written("apiGroup"), written("kind")) {
        (Some(group), _) if group.text() != Kind::TrainJob.group() => Err(group),
        (_, None) => Ok(Kind::ClusterTrainingRuntime),
        (_, Some(kind)) => {
            let kinds = [Kind::ClusterTrainingRuntime, Kind::TrainingRuntime];
            kinds.into_iter().find(|known| known.name() == kind.text()).ok_or(kind)
        }
    }
}

/// `None` when the TrainJob does not name a runtime properly.
pub fn find_runtime<'a>(job: &Object<'a>, facts: Facts<'a>) -> Option<Found<'a>> {
    let reference = job.spec().get("runtimeRef")?;
    let name = reference.get("name")?;
    Some(facts.find(runtime_kind(reference).ok()?, name.filled()?, name))
}
