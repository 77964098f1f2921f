//! The API server's validation: of an object, and of every pod made from it.
//!
//! A rule asks `Server` for a `Field` and chains its demands on that. The other files without a `RULE` hold checks
//! that several rules share.

mod annotation;
pub(super) mod claim;
mod container;
pub(super) mod cron;
mod cron_job;
mod device_limit;
mod downward;
mod duplicate_name;
mod env;
mod field;
mod fractional_bytes;
mod gates;
mod host_name;
mod job;
mod mount;
mod object_name;
mod port;
mod request_above_limit;
mod resource_amount;
mod resource_name;
mod restart_policy;
mod seen;
mod selector;
pub(super) mod server;
mod syntax;
pub(super) mod terms;
mod unknown_volume;
mod volume;
mod volume_files;
mod volume_sources;

use seen::Seen;
use server::Server;

use super::{Context, Rule};
use crate::document::{Lookup, Node};
use crate::kube::{Kind, Pod};
use crate::workload::Group;

pub(super) static RULES: &[&Rule] = &[
    &object_name::RULE,
    &annotation::RULE,
    &selector::RULE,
    &job::RULE,
    &cron_job::RULE,
    &restart_policy::RULE,
    &container::RULE,
    &resource_name::RULE,
    &resource_amount::RULE,
    &request_above_limit::RULE,
    &device_limit::RULE,
    &env::RULE,
    &port::RULE,
    &volume::RULE,
    &claim::RULE,
    &mount::RULE,
    &unknown_volume::RULE,
    &duplicate_name::RULE,
    &host_name::RULE,
    &fractional_bytes::RULE,
];

/// What a workload's `child_metadata` belongs to.
pub(super) fn children_of(cx: &Context) -> &'static str {
    match cx.object.kind {
        Some(Kind::CronJob) => "Jobs",
        Some(Kind::StatefulSet) => "claims",
        _ => "child objects",
    }
}

/// Unlike `pod.containers`, this has the null items too, which the server reads as containers with no name.
fn all_containers<'a>(pod: &Pod<'a>) -> impl Iterator<Item = Node<'a>> + use<'a> {
    pod.get("containers").items().chain(pod.get("initContainers").items())
}

/// Each container's `requests` and `limits`, and the pod's `overhead`.
fn resource_lists<'p, 'a>(pod: &'p Pod<'a>) -> impl Iterator<Item = Node<'a>> + 'p {
    let of_containers = pod.containers.iter().flat_map(|container| container.get("resources").entries());
    of_containers.filter(|list| matches!(list.key(), "requests" | "limits")).chain(pod.get("overhead"))
}

/// The claim templates of a StatefulSet, by the name of the volume that each gives.
fn stateful_claims<'a>(group: &Group<'a>, cx: &Context<'a>) -> Seen<'a> {
    Seen::by("name", claim::of_owner(group, cx).filter_map(|claim| claim.get("metadata")))
}
