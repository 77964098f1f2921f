//! What the objects that Kubeflow makes of a Notebook demand of it.

mod name;

pub(super) static RULES: &[&super::Rule] = &[&name::RULE];
