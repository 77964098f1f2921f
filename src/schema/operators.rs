//! What the operators' CRDs do not say about their own schemas.

use super::fault::{Fault, Problem};
use super::shape::Shape;
use super::table;
use crate::document::Lookup;
use crate::kube::Object;

/// `filled` are paths such as `spec.tasks.name`.
pub(super) fn is_filled_by_webhook(fault: &Fault<'_>, object: &Object<'_>, filled: &[&str]) -> bool {
    let path = match fault.problem {
        _ if filled.is_empty() => return false,
        Problem::MissingField(field) => fault.node.path().join(&field.name),
        Problem::Choice(_) | Problem::Pattern(_) if fault.node.str() == Some("") => fault.node.path(),
        _ => return false,
    };
    let path = path.below(object.root.path().depth()).to_string();
    let keys = || path.split('.').map(|step| step.split_once('[').map_or(step, |(key, _)| key));
    filled.iter().any(|filled| keys().eq(filled.split('.')))
}

/// Arena's charts label a job with its trainer and its release.
pub fn is_sent_by_arena(object: &Object<'_>) -> bool {
    let names_kind = |key| object.label(key).str().is_some_and(|value| value.eq_ignore_ascii_case(object.kind_name));
    names_kind("createdBy")
        || (names_kind("app") && object.label("release").is_some())
        || object.label("arena.kubeflow.org/uid").is_some()
}

/// Arena installs a CRD of its own for the kind, in place of the usual one.
pub(crate) fn has_arena_table(object: &Object<'_>) -> bool {
    object.kind.and_then(table::arena_versions).is_some()
}

/// Arena's CRDs have the run policy's fields right under `spec`, and training-operator's under `spec.runPolicy`.
pub(super) fn run_policy_problem(fault: &Fault<'_>, object: &Object<'_>, root: &Shape) -> Option<Problem<'static>> {
    if !matches!(fault.problem, Problem::UnknownField { .. } | Problem::FieldNotInstalled) || !has_arena_table(object) {
        return None;
    }
    let spec = root.child("spec")?;
    let has = |key| spec.record().is_some_and(|spec| spec.field(key).is_some());
    let is_of_run_policy = |key| {
        let usual = object.kind.and_then(table::versions).and_then(|versions| versions.child(object.version));
        usual.and_then(|root| root.child("spec")?.child("runPolicy")?.child(key)).is_some()
    };
    let problem = match fault.key {
        "runPolicy" if has("cleanPodPolicy") => Problem::NestedRunPolicy,
        key if has("runPolicy") && is_of_run_policy(key) => Problem::FlatRunPolicy,
        _ => return None,
    };
    (fault.node.path() == object.root.path().join("spec").join(fault.key)).then_some(problem)
}
