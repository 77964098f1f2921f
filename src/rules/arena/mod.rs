//! What Arena, and the operators that only it ships, demand of a job.

mod name;
mod unlisted;
mod workers;

pub(super) static RULES: &[&super::Rule] = &[&name::RULE, &unlisted::RULE, &workers::RULE];
