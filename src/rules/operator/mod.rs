//! Jobs for an operator that is not installed, or is of another release than they were written for.

mod field_not_installed;
mod not_installed;
mod run_policy;
mod unreadable_value;
mod version_not_installed;

pub(super) static RULES: &[&super::Rule] = &[
    &not_installed::RULE,
    &version_not_installed::RULE,
    &run_policy::RULE,
    &field_not_installed::RULE,
    &unreadable_value::RULE,
];
