//! What JobSet demands of a JobSet, and so of a TrainJob and its runtime.

mod coordinator;
mod depends_on;
mod failure_rule;
mod feature_gate;
mod managed_by;
mod name;
mod replicas;
mod restart;
mod subject;
mod unknown_target;
mod volume_claim;

pub(super) static RULES: &[&super::Rule] = &[
    &name::RULE,
    &replicas::RULE,
    &depends_on::RULE,
    &unknown_target::RULE,
    &failure_rule::RULE,
    &coordinator::RULE,
    &volume_claim::RULE,
    &managed_by::RULE,
    &feature_gate::RULE,
    &restart::RULE,
];
