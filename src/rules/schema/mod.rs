//! Objects that do not fit their kind's schema.

mod api_version;
mod deprecated_version;
mod duplicate_item;
mod field_version;
mod missing_field;
mod out_of_range;
pub(super) mod quantity;
pub(super) mod relocate;
mod unknown_field;
mod unknown_kind;
mod unknown_value;
mod validation_rule;
pub(super) mod wording;
mod wrong_format;
pub(super) mod wrong_type;

pub(super) static RULES: &[&super::Rule] = &[
    &api_version::RULE,
    &unknown_kind::RULE,
    &deprecated_version::RULE,
    &unknown_field::RULE,
    &field_version::RULE,
    &wrong_type::RULE,
    &quantity::RULE,
    &missing_field::RULE,
    &unknown_value::RULE,
    &out_of_range::RULE,
    &wrong_format::RULE,
    &duplicate_item::RULE,
    &validation_rule::RULE,
];
