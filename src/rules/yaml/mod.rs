//! kubectl cannot read the file, or reads less of it than was written.

mod alias_expansion;
mod duplicate_key;
mod missing_separator;
mod not_an_object;
pub(super) mod syntax;
mod template;
mod too_deep;
mod too_large;
mod unused_ignore;

pub(super) static RULES: &[&super::Rule] = &[
    &syntax::RULE,
    &not_an_object::RULE,
    &duplicate_key::RULE,
    &missing_separator::RULE,
    &template::RULE,
    &unused_ignore::RULE,
    &too_large::RULE,
    &too_deep::RULE,
    &alias_expansion::RULE,
];
