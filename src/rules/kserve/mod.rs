//! What KServe's webhooks and controllers demand of services and runtimes.

mod canary;
mod default_limit;
mod implementation;
mod llm_setting;
mod multi_node;
mod name;
mod parallelism;
mod placeholder;
mod reserved_variable;
mod runtime;
mod runtime_priority;
mod scaling;
mod storage;

use super::Context;
use crate::kube::{Kind, Operator};

pub(super) static RULES: &[&super::Rule] = &[
    &name::RULE,
    &implementation::RULE,
    &runtime::RULE,
    &runtime_priority::RULE,
    &multi_node::RULE,
    &scaling::RULE,
    &canary::RULE,
    &storage::RULE,
    &reserved_variable::RULE,
    &default_limit::RULE,
    &placeholder::RULE,
    &parallelism::RULE,
    &llm_setting::RULE,
];

const SERVICE: &[Kind] = &[Kind::InferenceService];
const LLM_SERVICE: &[Kind] = &[Kind::LlmInferenceService];
const RUNTIMES: &[Kind] = &crate::workload::serving::kserve::RUNTIME_KINDS;
const REFUSED: &str = "KServe's webhook refuses it";
const NO_PODS: &str = "KServe starts no pods for it";

/// For a refusal that older releases lack. In our webhook, the installed KServe's own webhook has the last word.
fn may_be_older(cx: &Context) -> bool {
    match cx.facts.cluster.release_of(Operator::KServe) {
        Some(_) => cx.facts.cluster.has_older_release(Operator::KServe),
        None => cx.request.admission.is_some(),
    }
}
