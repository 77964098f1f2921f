//! How a job that Arena sent is told from others.

use crate::document::Lookup;
use crate::kube::{Kind, Object};
use crate::schema::{Schemas, has_arena_table, is_sent_by_arena};

/// The `app` labels under which Arena looks for objects of a kind.
pub fn trainers_of(kind: Option<Kind>) -> impl Iterator<Item = &'static str> {
    kind.and_then(Kind::adapter).into_iter().flat_map(|adapter| adapter.arena_trainers).copied()
}

/// The trainer that a job's labels name, whether or not it fits the job's kind.
pub fn trainer<'a>(object: &Object<'a>) -> Option<&'a str> {
    object.label("release")?;
    let app = object.label("app").str()?;
    Kind::ALL.iter().flat_map(|&kind| trainers_of(Some(kind))).find(|&trainer| trainer == app)
}

/// Arena ships TensorFlow and PyTorch operators of its own, which check less than Training Operator does.
/// They have no `runPolicy`, and take its fields directly under `spec`.
pub fn may_have_own_operator(object: &Object<'_>, schemas: &Schemas) -> bool {
    if !has_arena_table(object) {
        return false;
    }
    if schemas.is_defined(object.group, object.kind_name) {
        let spec = schemas.shape_of(object).and_then(|root| root.child("spec")?.record());
        return spec.is_some_and(|spec| spec.field("cleanPodPolicy").is_some());
    }
    is_sent_by_arena(object) && !object.spec().has("runPolicy")
}
