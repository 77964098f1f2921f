//! The CPUs that a job gets, and the kubelet's settings that decide it.

mod bad_reservation;
mod manager_policy;
mod no_reservation;
mod settings;
mod undetectable;

pub(super) static RULES: &[&super::Rule] =
    &[&undetectable::RULE, &manager_policy::RULE, &bad_reservation::RULE, &no_reservation::RULE];
