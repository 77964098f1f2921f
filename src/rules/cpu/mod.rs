//! The CPUs that a job gets, and the kubelet's settings that decide it.

mod bad_reservation;
mod manager_policy;
mod no_reservation;
mod not_pinned;
mod settings;
mod undetectable;
mod whole_cores;

pub(super) static RULES: &[&super::Rule] = &[
    &undetectable::RULE,
    &manager_policy::RULE,
    &bad_reservation::RULE,
    &no_reservation::RULE,
    &whole_cores::RULE,
    &not_pinned::RULE,
];
