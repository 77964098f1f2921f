//! What a job becomes: groups of like pods. Each kind has an adapter, and all yield the same model.

mod amend;
mod builtin;
mod framework;
pub mod jobset;
pub mod kubeflow;
pub mod limit_range;
pub mod lws;
mod model;
pub mod ray;
pub mod spark;
pub mod torchx;
pub mod trainer;
pub mod volcano;

pub use framework::{Framework, Frameworks};
pub use model::{Base, Gang, Group, Member, Owner, Replicas, Workload, count};

use crate::cluster::Facts;
use crate::document::Node;
use crate::kube::{Kind, Object};

/// `revealed_templates` are those that the schema shows; they serve for a kind that has no adapter.
pub fn adapt<'a>(object: Object<'a>, facts: Facts<'a>, revealed_templates: &[Node<'a>]) -> Option<Workload<'a>> {
    Some(limit_range::apply(adapt_kind(object, facts, revealed_templates)?, facts))
}

fn adapt_kind<'a>(object: Object<'a>, facts: Facts<'a>, revealed_templates: &[Node<'a>]) -> Option<Workload<'a>> {
    let Some(kind) = object.kind else { return builtin::adapt_templates(object, revealed_templates) };
    let adapter: for<'x> fn(Object<'x>, Facts<'x>) -> Option<Workload<'x>> = match kind {
        Kind::Pod
        | Kind::Job
        | Kind::CronJob
        | Kind::Deployment
        | Kind::ReplicaSet
        | Kind::StatefulSet
        | Kind::DaemonSet => |object, facts| builtin::adapt(object, facts.arena),
        Kind::RayCluster | Kind::RayJob | Kind::RayService | Kind::RayCronJob => ray::adapt,
        Kind::TfJob
        | Kind::PyTorchJob
        | Kind::XgBoostJob
        | Kind::PaddleJob
        | Kind::JaxJob
        | Kind::MxJob
        | Kind::MpiJob
        | Kind::ElasticTrainingJob => kubeflow::adapt,
        Kind::TrainJob | Kind::TrainingRuntime | Kind::ClusterTrainingRuntime => trainer::adapt,
        Kind::VolcanoJob => volcano::adapt,
        Kind::SparkApplication | Kind::ScheduledSparkApplication => spark::adapt,
        Kind::JobSet => jobset::adapt,
        Kind::LeaderWorkerSet => lws::adapt,
        Kind::TorchxApp => torchx::adapt,
        _ => return None,
    };
    adapter(object, facts)
}
