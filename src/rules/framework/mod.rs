//! The ML framework that a job's images hold.

mod mixed;
mod not_allowed;
mod unknown;
mod wrong_kind;

pub(super) static RULES: &[&super::Rule] = &[&mixed::RULE, &not_allowed::RULE, &unknown::RULE, &wrong_kind::RULE];
