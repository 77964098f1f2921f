//! How a job that Arena sent is told from others.

use crate::document::Lookup;
use crate::kube::{Kind, Object};
use crate::schema::{Schemas, is_sent_by_arena};

/// Arena's trainers by their `app` label, and the kind that each sends.
const TRAINERS: [(&str, Kind); 8] = [
    ("tfjob", Kind::TfJob),
    ("pytorchjob", Kind::PyTorchJob),
    ("mpijob", Kind::MpiJob),
    ("etjob", Kind::ElasticTrainingJob),
    ("deepspeedjob", Kind::ElasticTrainingJob),
    ("volcanojob", Kind::VolcanoJob),
    ("sparkjob", Kind::SparkApplication),
    ("rayjob", Kind::RayJob),
];

/// The `app` labels under which Arena looks for objects of a kind.
pub fn trainers_of(kind: Option<Kind>) -> impl Iterator<Item = &'static str> {
    TRAINERS.into_iter().filter(move |&(_, sent)| Some(sent) == kind).map(|(trainer, _)| trainer)
}

/// The trainer that a job's labels name, whether or not it fits the job's kind.
pub fn trainer<'a>(object: &Object<'a>) -> Option<&'a str> {
    let app = object.label("app").str().filter(|_| object.label("release").is_some())?;
    TRAINERS.iter().any(|&(trainer, _)| trainer == app).then_some(app)
}

/// Arena ships TensorFlow and PyTorch operators of its own, which check less than Training Operator does.
/// They have no `runPolicy`, and take its fields directly under `spec`.
pub fn may_have_own_operator(object: &Object<'_>, schemas: &Schemas) -> bool {
    let is_flat = || schemas.shape_of(object)?.child("spec")?.record()?.field("cleanPodPolicy");
    match object.kind {
        Some(Kind::TfJob | Kind::PyTorchJob) if schemas.is_defined(object.group, object.kind_name) => {
            is_flat().is_some()
        }
        Some(Kind::TfJob | Kind::PyTorchJob) => is_sent_by_arena(object) && !object.spec().has("runPolicy"),
        _ => false,
    }
}
