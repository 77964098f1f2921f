//! GPUs, Neuron devices, TPUs and EFA: whether the nodes have them, and whether the image can use them.

mod build;
mod cpu_build;
mod exceeds_node;
mod gke_label;
mod mig_profile;
mod neuron_count;
mod not_offered;
mod old_neuron_name;
mod several_shares;
mod too_many_efa;
mod tpu;
mod wrong_build;

use super::Context;
use crate::cluster::{Pool, Shape};
use crate::placement;
use crate::workload::Group;

pub(super) static RULES: &[&super::Rule] = &[
    &exceeds_node::RULE,
    &tpu::topology::RULE,
    &tpu::chips::RULE,
    &tpu::selector::RULE,
    &wrong_build::RULE,
    &old_neuron_name::RULE,
    &not_offered::RULE,
    &too_many_efa::RULE,
    &cpu_build::RULE,
    &neuron_count::RULE,
    &mig_profile::RULE,
    &several_shares::RULE,
    &gke_label::RULE,
];

/// False for a pod that fits nowhere, which is another rule's finding.
fn is_true_of_every_host(group: &Group, cx: &Context, test: impl Fn(&Pool, &Shape) -> bool) -> bool {
    let mut verdict = None;
    placement::for_each_host(group, &cx.object, cx.facts, |pool, shape| {
        *verdict.get_or_insert(true) &= test(pool, shape)
    });
    verdict == Some(true)
}
