//! RoleBasedGroup's controller and CRD.

mod role;

pub(super) static RULES: &[&super::Rule] = &[&role::RULE];
