//! What Knative's webhook demands of a Service, and so of an InferenceService that Knative runs.

mod container;
mod feature_flag;
mod name;
mod scaling;
mod traffic;
mod volume;

use super::k8s::server::Server;
use super::{Context, Reporter};
use crate::kube::Kind;
use crate::workload::Group;
use crate::workload::serving::kserve::Mode;

pub(super) static RULES: &[&super::Rule] =
    &[&name::RULE, &container::RULE, &volume::RULE, &scaling::RULE, &traffic::RULE, &feature_flag::RULE];

const SERVICE: &[Kind] = &[Kind::KnativeService];
const WITH_PODS: &[Kind] = &[Kind::KnativeService, Kind::InferenceService];
const REFUSED: &str = "Knative's webhook refuses it";

/// Calls `check` on each group that Knative surely runs.
fn each_group(cx: &Context, report: &mut Reporter, check: fn(&Group, &mut Server)) {
    let outcome = match cx.object.kind {
        Some(Kind::KnativeService) => REFUSED,
        _ if Mode::of(&cx.object) == Mode::Knative => "Knative refuses the Service that KServe makes",
        _ => return,
    };
    let server = &mut Server::of_operator(outcome, cx, report);
    cx.workload.iter().flat_map(|workload| &workload.groups).for_each(|group| check(group, server));
}
