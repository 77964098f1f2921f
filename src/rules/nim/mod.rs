//! What the NIM Operator's CRD, controller and webhook demand of a NIMService.

mod clashing_fields;
mod parallelism;
mod storage;
mod webhook;

use crate::kube::Kind;

pub(super) static RULES: &[&super::Rule] =
    &[&clashing_fields::RULE, &storage::RULE, &parallelism::RULE, &webhook::RULE];

const KINDS: &[Kind] = &[Kind::NimService];
const STORES: [&str; 4] = ["nimCache", "pvc", "emptyDir", "hostPath"];
