//! Kubernetes' own workloads, and custom ones of which only the schema is known.

use super::{Group, Owner, Replicas, Workload, count};
use crate::document::{Arena, Lookup, Node};
use crate::kube::{Kind, Object};

const ONLY_ROLE: &str = "main";

pub(super) fn adapt<'a>(object: Object<'a>, arena: Arena<'a>) -> Option<Workload<'a>> {
    let spec = object.spec();
    let scaled = |owner| templated(spec, Replicas::written(spec.get("replicas"), 1), owner);
    let mut workload = Workload::new(object, Vec::new());
    let group = match object.kind? {
        Kind::Pod => {
            let group = Group::new(ONLY_ROLE, spec.unwrap_or(object.root), object.root, Replicas::fixed(1, None));
            Some(group.owned_by(Owner::Nobody))
        }
        Kind::Job => job(spec).map(|mut group| {
            let name = arena.keep(&object.stored_name());
            group.added_labels = vec![("job-name", name), ("batch.kubernetes.io/job-name", name)];
            group
        }),
        Kind::CronJob => {
            workload.child_metadata.extend(spec.at(&["jobTemplate", "metadata"]));
            job(spec.at(&["jobTemplate", "spec"]))
        }
        Kind::StatefulSet => {
            let claims = spec.get("volumeClaimTemplates").items();
            workload.child_metadata.extend(claims.filter_map(|claim| claim.get("metadata")));
            scaled(Owner::StatefulSet)
        }
        Kind::DaemonSet => templated(spec, Replicas::fixed(1, None), Owner::DaemonSet),
        _ => scaled(Owner::ReplicaSet),
    };
    workload.groups.extend(group.map(|group| group.chief_if(true)));
    Some(workload)
}

/// How many pods a `batch/v1` Job runs at a time.
pub(super) fn job_replicas(spec: Option<Node<'_>>) -> Replicas<'_> {
    let parallel = Replicas::written(spec.get("parallelism"), 1);
    match count(spec.get("completions")) {
        Some(completions) if completions < parallel.now => Replicas::fixed(completions, spec.get("completions")),
        _ => parallel,
    }
}

fn job(spec: Option<Node<'_>>) -> Option<Group<'_>> {
    templated(spec, job_replicas(spec), Owner::Job(spec?))
}

fn templated<'a>(spec: Option<Node<'a>>, replicas: Replicas<'a>, owner: Owner<'a>) -> Option<Group<'a>> {
    Some(Group::new(ONLY_ROLE, spec?, spec.get("template")?, replicas).owned_by(owner))
}

/// Nothing says how many pods each template makes, so each counts as one.
pub(super) fn adapt_templates<'a>(object: Object<'a>, templates: &[Node<'a>]) -> Option<Workload<'a>> {
    let group = |&template: &Node<'a>| Group::new(template.key(), template, template, Replicas::fixed(1, None));
    (!templates.is_empty()).then(|| Workload::new(object, templates.iter().map(group).collect()))
}
