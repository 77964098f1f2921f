//! LeaderWorkerSet's webhook, and the StatefulSets that its controller makes.

mod name;
mod rollout;
mod size;
mod subgroup;

use crate::kube::Kind;

pub(super) static RULES: &[&super::Rule] = &[&name::RULE, &size::RULE, &rollout::RULE, &subgroup::RULE];

const KINDS: &[Kind] = &[Kind::LeaderWorkerSet];
const REFUSED: &str = "LeaderWorkerSet's webhook refuses it";
