//! Kubernetes' strategic merge, for the fields that a TrainJob may patch.

use std::collections::BTreeMap;

use crate::document::{Arena, Children, Lookup, Node};
use crate::workload::jobset::ReplicatedJob;

/// The CRD allows no more, and each patch copies what it touches.
const MOST_PATCHES: usize = 16;

/// The `template` of each of a TrainJob's `runtimePatches`.
pub(super) fn templates(job_spec: Option<Node<'_>>) -> impl Iterator<Item = Node<'_>> {
    let patches = job_spec.get("runtimePatches").items().take(MOST_PATCHES);
    patches.filter_map(|patch| patch.at(&["trainingRuntimeSpec", "template"]))
}

/// The entries of `replicatedJobs` in all of a TrainJob's patches.
pub fn patched_jobs(job_spec: Option<Node<'_>>) -> impl Iterator<Item = ReplicatedJob<'_>> {
    templates(job_spec).flat_map(|template| ReplicatedJob::all(template.get("spec")))
}

/// `patch` laid over `base`. Maps merge by key and most lists by name; anything else is replaced.
pub(super) fn merge<'a>(arena: Arena<'a>, base: Node<'a>, patch: Node<'a>) -> Node<'a> {
    if base.is_map() && patch.is_map() {
        let entries = merge_children(arena, base.entries(), patch.entries(), &|entry| Some(entry.key()), true);
        return arena.with_entries(base, entries.into_iter().map(|entry| (entry.key(), entry)));
    }
    // A job or a container that only a patch has would be half empty. A rule says so, and it is left out here.
    let (field, takes_new) = match patch.key() {
        _ if !base.is_list() || !patch.is_list() => return patch,
        key if must_exist(key) => ("name", false),
        "env" | "volumes" | "imagePullSecrets" | "schedulingGates" => ("name", true),
        "volumeMounts" => ("mountPath", true),
        _ => return patch,
    };
    arena.with_items(base, merge_children(arena, base.items(), patch.items(), &|item| item.get(field).str(), takes_new))
}

fn must_exist(list: &str) -> bool {
    matches!(list, "replicatedJobs" | "containers" | "initContainers")
}

fn merge_children<'a>(
    arena: Arena<'a>,
    base: Children<'a>,
    patch: Children<'a>,
    identity: &dyn Fn(Node<'a>) -> Option<&'a str>,
    takes_new: bool,
) -> Vec<Node<'a>> {
    let mut merged: Vec<_> = base.collect();
    // Each is taken once, so that a name that repeats costs nothing more.
    let mut places: BTreeMap<_, _> = merged.iter().enumerate().map(|(place, &old)| (identity(old), place)).collect();
    for change in patch.filter(|change| !change.is_null()) {
        match places.remove(&identity(change)).and_then(|place| merged.get_mut(place)) {
            Some(old) => *old = merge(arena, *old, change),
            None if takes_new && !must_exist(change.key()) => merged.push(change),
            None => {}
        }
    }
    merged
}
