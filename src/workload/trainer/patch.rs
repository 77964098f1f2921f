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
    let combine = |old: Option<Node<'a>>, change: Node<'a>| match old {
        Some(old) => Some(merge(arena, old, change)),
        // A job or a container that only a patch has would be half empty. A rule says so, and it is left out here.
        None => (!must_exist(patch.key()) && !must_exist(change.key())).then_some(change),
    };
    if base.is_map() && patch.is_map() {
        let entries = pair_up(base.entries(), patch.entries(), &|entry| Some(entry.key()), &combine);
        return arena.with_entries(base, entries.into_iter().map(|entry| (entry.key(), entry)));
    }
    let field = match patch.key() {
        // That is a fault of the schema, and should not take the runtime's values with it.
        _ if (base.is_map() || base.is_list()) && !(base.is_list() && patch.is_list()) => return base,
        _ if !base.is_list() => return patch,
        "volumeMounts" => "mountPath",
        key if must_exist(key) || matches!(key, "env" | "volumes" | "imagePullSecrets" | "schedulingGates") => "name",
        _ => return patch,
    };
    arena.with_items(base, pair_up(base.items(), patch.items(), &|item| item.get(field).str(), &combine))
}

/// `base` with the items of `changes` added, each in the place of any that has its name.
pub(super) fn replace_by_name<'a>(arena: Arena<'a>, base: Node<'a>, changes: Node<'a>) -> Node<'a> {
    let items = pair_up(base.items(), changes.items(), &|item| item.get("name").str(), &|_, change| Some(change));
    arena.with_items(base, items)
}

fn must_exist(list: &str) -> bool {
    matches!(list, "replicatedJobs" | "containers" | "initContainers")
}

/// `combine` gets each change with the child of the same identity, and gives what stands there afterwards.
fn pair_up<'a>(
    base: Children<'a>,
    changes: Children<'a>,
    identity: &dyn Fn(Node<'a>) -> Option<&'a str>,
    combine: &dyn Fn(Option<Node<'a>>, Node<'a>) -> Option<Node<'a>>,
) -> Vec<Node<'a>> {
    let mut merged: Vec<_> = base.collect();
    // Each place is taken once, so that a name that repeats costs nothing more.
    let mut places: BTreeMap<_, _> = merged.iter().enumerate().map(|(place, &old)| (identity(old), place)).collect();
    for change in changes.filter(|change| !change.is_null()) {
        match places.remove(&identity(change)).and_then(|place| merged.get_mut(place)) {
            Some(old) => *old = combine(Some(*old), change).unwrap_or(*old),
            None => merged.extend(combine(None, change)),
        }
    }
    merged
}
