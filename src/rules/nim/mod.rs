//! What the NIM Operator's CRD, controller and webhook demand of a NIMService, alone or in a NIMPipeline.

mod clashing_fields;
mod name;
mod parallelism;
mod storage;
mod webhook;

use super::Context;
use crate::document::Node;
use crate::kube::Kind;
use crate::workload::serving::nim::services;

pub(super) static RULES: &[&super::Rule] =
    &[&name::RULE, &clashing_fields::RULE, &storage::RULE, &parallelism::RULE, &webhook::RULE];

const KINDS: &[Kind] = &[Kind::NimService, Kind::NimPipeline];
const STORES: [&str; 4] = ["nimCache", "pvc", "emptyDir", "hostPath"];

fn specs<'a>(cx: &Context<'a>) -> impl Iterator<Item = Node<'a>> + use<'a> {
    services(&cx.object).map(|(_, spec)| spec)
}
