//! The CPUs that a job gets.

mod undetectable;

pub(super) static RULES: &[&super::Rule] = &[&undetectable::RULE];
