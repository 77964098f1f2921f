//! What Training Operator, MPI Operator and Trainer demand of a job.

mod container;
mod deprecated;
mod elastic_policy;
mod ignored_setting;
mod initializer;
mod managed_by;
mod ml_policy;
mod name;
mod pod_group;
mod replicas;
mod reserved_env;
mod restart_overridden;
mod restart_policy;
mod role;
mod run_policy;
mod runtime_missing;
mod runtime_patch;
mod runtime_step;
mod service_port;
mod subject;
mod torchtune;

pub(super) static RULES: &[&super::Rule] = &[
    &name::RULE,
    &role::RULE,
    &replicas::RULE,
    &container::RULE,
    &restart_policy::RULE,
    &restart_overridden::RULE,
    &run_policy::RULE,
    &managed_by::RULE,
    &elastic_policy::RULE,
    &service_port::RULE,
    &runtime_missing::RULE,
    &runtime_step::RULE,
    &runtime_patch::RULE,
    &ml_policy::RULE,
    &reserved_env::RULE,
    &initializer::RULE,
    &pod_group::RULE,
    &torchtune::RULE,
    &ignored_setting::RULE,
    &deprecated::RULE,
];
