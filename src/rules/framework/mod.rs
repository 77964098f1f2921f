//! The ML framework that a job's images hold.

mod mixed;
mod wrong_kind;

pub(super) static RULES: &[&super::Rule] = &[&mixed::RULE, &wrong_kind::RULE];
