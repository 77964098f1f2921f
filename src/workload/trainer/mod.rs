//! Kubeflow Trainer: a TrainJob is laid over its runtime, and the result is a JobSet.

mod kinds;
mod merge;
mod patch;
mod runtime;

pub(super) use kinds::{RUNTIME, TRAIN_JOB};
pub use patch::patched_jobs;
pub use runtime::{INITIALIZERS, LAUNCHER, NODE, Runtime, TRAINER_STEP, find_runtime, runtime_kind, step_of};

use super::amend::Draft;
use super::jobset::{self, ReplicatedJob};
use super::{Base, Gang, Group, Replicas, Workload};
use crate::cluster::{Facts, Found};
use crate::document::{Arena, Lookup};
use crate::kube::{Kind, Object};

/// The group is the one that a TrainJob's `spec.trainer` describes.
pub(crate) fn is_trainer(object: &Object<'_>, group: &Group<'_>) -> bool {
    object.is(Kind::TrainJob) && group.role == NODE
}

fn adapt<'a>(object: Object<'a>, facts: Facts<'a>) -> Option<Workload<'a>> {
    let arena = facts.arena;
    let listed = match object.kind? {
        Kind::TrainJob => match find_runtime(&object, facts) {
            Some(Found::Listed(listed)) => Some(listed),
            _ => return Some(without_runtime(object, arena)),
        },
        _ => None,
    };
    let runtime = Runtime::new(listed.map_or(object.root, |listed| listed.root));
    let job = listed.is_some().then_some(&object);
    let Some(merged) = merge::jobset_template(runtime, job, arena) else {
        return Some(Workload::new(object, Vec::new()));
    };
    let mut workload = jobset::of_jobset(object, merged, arena);
    workload.base = listed.map(|listed| Base { listed, merged });
    workload.child_metadata.extend(merged.get("metadata"));

    let is_mpi = runtime.policy("mpi").is_some();
    let chief = chief_role(&workload.groups, is_mpi);
    let groups = std::mem::take(&mut workload.groups).into_iter().map(|mut group| {
        let step = step_of(ReplicatedJob::new(group.node));
        let is_initializer = INITIALIZERS.iter().any(|&(_, name)| step == Some(name) || group.role == name);
        let is_chief = Some(group.role) == chief;
        group.is_partial = listed.is_none();
        group.with_main_container(NODE).chief_if(is_chief).auxiliary_if(is_initializer)
    });
    workload.groups = groups.collect();
    workload.gangs = match is_mpi {
        // The launcher waits until the nodes are ready, and then needs them all.
        true => vec![Gang::of_all(workload.groups.iter().enumerate().filter(|(_, group)| !group.is_auxiliary))],
        false => jobset::gangs(&workload),
    };
    Some(workload)
}

fn chief_role<'a>(groups: &[Group<'a>], is_mpi: bool) -> Option<&'a str> {
    let named = groups.iter().find(|group| group.role == if is_mpi { LAUNCHER } else { NODE });
    let labelled = || groups.iter().find(|group| step_of(ReplicatedJob::new(group.node)) == Some(TRAINER_STEP));
    named.or_else(labelled).map(|group| group.role)
}

/// What `spec.trainer` alone says of the nodes.
fn without_runtime<'a>(object: Object<'a>, arena: Arena<'a>) -> Workload<'a> {
    let Some(trainer) = object.spec().get("trainer").filter(|trainer| trainer.is_map()) else {
        return Workload::new(object, Vec::new());
    };
    let blank = Draft::new(arena, arena.map(trainer, []));
    let mut container = blank.set_text(&["name"], NODE).copy(Some(trainer), &["image", "command", "args", "env"]);
    if let Some(resources) = trainer.get("resourcesPerNode") {
        container = container.set(&["resources"], resources);
    }
    let pod = blank.set_text(&["restartPolicy"], "OnFailure").add("containers", &[container.node]);
    let replicas = Replicas::written(trainer.get("numNodes"), 1);
    let mut group = Group::new(NODE, trainer, blank.set(&["spec"], pod.node).node, replicas).chief_if(true);
    group.is_partial = true;
    let mut workload = Workload::new(object, vec![group]);
    workload.gangs.push(Gang::of_all(workload.groups.iter().enumerate()));
    workload
}
