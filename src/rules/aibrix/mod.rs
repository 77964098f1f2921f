//! What AIBrix's webhook and controllers demand of a StormService and a RayClusterFleet.

mod name;
mod no_replicas;
mod selector;

use crate::kube::Kind;

pub(super) static RULES: &[&super::Rule] = &[&name::RULE, &selector::RULE, &no_replicas::RULE];

const STORM_SERVICE: &[Kind] = &[Kind::StormService];
