//! Kubernetes' strategic merge, for the fields that a TrainJob may patch.

use crate::document::{Arena, Lookup, Node};
use crate::workload::jobset::ReplicatedJob;
use crate::workload::strategic::{merge_key, pair_up};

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
    let item_key = match patch.key() {
        _ if base.is_map() && patch.is_map() => None,
        // That is a fault of the schema, and should not take the runtime's values with it.
        _ if (base.is_map() || base.is_list()) && !(base.is_list() && patch.is_list()) => return base,
        _ if !base.is_list() => return patch,
        "replicatedJobs" => Some("name"),
        list => match merge_key(list) {
            None => return patch,
            key => key,
        },
    };
    pair_up(arena, base, base, patch, item_key, &|old, change| match old {
        _ if change.is_null() => old,
        Some(old) => Some(merge(arena, old, change)),
        // A job or a container that only a patch has would be half empty. A rule says so, and it is left out here.
        None => (!must_exist(patch.key()) && !must_exist(change.key())).then_some(change),
    })
}

/// `base` with the items of `changes` added, each in the place of any that has its name.
pub(super) fn replace_by_name<'a>(arena: Arena<'a>, base: Node<'a>, changes: Node<'a>) -> Node<'a> {
    pair_up(arena, base, base, changes, Some("name"), &|old, change| if change.is_null() { old } else { Some(change) })
}

fn must_exist(list: &str) -> bool {
    matches!(list, "replicatedJobs" | "containers" | "initContainers")
}
