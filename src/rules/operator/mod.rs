//! Jobs for an operator that is not installed, or is of another release than they were written for.

mod field_not_installed;
mod not_installed;
mod release;
mod run_policy;
mod site_kind;
mod unreadable_value;
mod version_not_installed;

use super::Context;
use crate::cluster::Found;
use crate::kube::Kind;
use crate::kube::name::Shape;
use crate::policy::resource_of;

pub(super) use release::Since;

pub(super) static RULES: &[&super::Rule] = &[
    &not_installed::RULE,
    &version_not_installed::RULE,
    &run_policy::RULE,
    &field_not_installed::RULE,
    &unreadable_value::RULE,
    &site_kind::RULE,
];

/// A CRD for the object's kind lies among the checked files, and is about to replace the cluster's.
fn is_being_upgraded(cx: &Context) -> bool {
    let name = format!("{}.{}", resource_of(&cx.object, cx.facts), cx.object.group);
    matches!(cx.facts.find(Kind::CustomResourceDefinition, &name, cx.object.root), Found::Listed(crd) if crd.is_sibling)
}

/// For a Service whose name only the API server checks. From 1.36 it may start with a digit.
pub(super) fn service_name(cx: &Context) -> Shape {
    let is_relaxed = cx.config.feature_gate("kubernetes", "RelaxedServiceNameValidation");
    if is_relaxed.unwrap_or(cx.kubernetes().0 >= 36) { Shape::DnsLabel } else { Shape::Dns1035Label }
}
