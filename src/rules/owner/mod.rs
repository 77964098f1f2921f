//! Arena's ownership of jobs, in namespaces that have `arena.kubeflow.org/isolate-user: "true"`.

mod id;
mod not_owner;

pub(super) static RULES: &[&super::Rule] = &[&not_owner::RULE, &id::RULE];
