//! The Spark operator's webhook and controller, and Spark's own reading of its settings.

mod dropped_setting;
mod image;
mod ingress;
mod limit;
mod memory;
mod name;
mod pod_options;
mod queued;
mod reserved_conf;
mod schedule;

use crate::kube::Kind;

pub(super) static RULES: &[&super::Rule] = &[
    &name::RULE,
    &schedule::RULE,
    &reserved_conf::RULE,
    &pod_options::RULE,
    &ingress::RULE,
    &queued::RULE,
    &image::RULE,
    &memory::RULE,
    &limit::RULE,
    &dropped_setting::RULE,
];

const KINDS: &[Kind] = &[Kind::SparkApplication, Kind::ScheduledSparkApplication];
const REFUSED: &str = "the Spark operator refuses the application";
