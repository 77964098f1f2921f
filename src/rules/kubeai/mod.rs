//! What KubeAI's CRD and controller demand of a Model.

mod model;
mod resource_profile;

use crate::kube::Kind;

pub(super) static RULES: &[&super::Rule] = &[&model::RULE, &resource_profile::RULE];

const KINDS: &[Kind] = &[Kind::KubeAiModel];
