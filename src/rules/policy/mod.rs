//! The site's own policies, in CEL. Each reports under an id of its own, `policy/NAME`.

mod cluster;
mod config;

pub(super) static RULES: &[&super::Rule] = &[&config::RULE, &cluster::RULE];
