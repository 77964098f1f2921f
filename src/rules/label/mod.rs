//! Label keys and values, wherever they stand.

mod syntax;

pub(super) static RULES: &[&super::Rule] = &[&syntax::RULE];
