use std::collections::BTreeMap;

use super::assessment::hard_limits;
use super::usage::Meter;
use super::{Admission, Admitted, container_noun, may_gain_defaults, refusal, scope};
use crate::diagnostic::words::{and_list, or_list, quote};
use crate::document::Lookup;
use crate::kube::resource::{CPU, MEMORY};
use crate::kube::{Container, Kind};
use crate::rules::{Context, Reporter};
use crate::workload::Workload;
use crate::workload::limit_range::InForce;

rule! {
    /// A container lacks a request or a limit that a ResourceQuota counts.
    ///
    /// A quota on CPU or memory makes that value mandatory in every container, init containers too. A limit stands in
    /// for a request, and so does a LimitRange's default. A pod with `resources` of its own is exempt.
    ///
    /// ```yaml cluster
    /// {apiVersion: v1, kind: ResourceQuota, metadata: {name: team}, spec: {hard: {limits.cpu: 64}}}
    /// ```
    /// ```yaml fails container
    /// resources: {requests: {cpu: 4}}
    /// ```
    /// ```yaml passes container
    /// resources: {limits: {cpu: 4}}
    /// ```
    id: "capacity/quota-needs-value",
    severity: Error,
    gate: Pods,
    follows: "the ResourceQuota plugin of kube-apiserver 1.34",
    checks: [Given(Kind::ResourceQuota, check)],
    needs_cluster: true,
    needs_whole_pod: true,
    depends_on_size: true,
    in_recipe: InRecipe::ChecksResult,
}

/// A side of `resources` and a resource, each with the quota that demands it.
type Demands<'a> = BTreeMap<(&'static str, &'a str), InForce<'a>>;

fn check<'a>(workload: &Workload<'a>, cx: &Context<'a>, report: &mut Reporter) {
    let Some(admission) = Admission::under(Kind::ResourceQuota, workload, cx) else { return };
    for admitted in admission.whole_pods() {
        if admitted.pod.pod_level_resources().effective_requests().next().is_some() {
            continue;
        }
        let demands = demands(&admission, admitted, cx);
        for container in &admitted.pod.containers {
            check_container(container, admitted, &demands, cx, report);
        }
    }
}

fn demands<'a>(admission: &Admission<'_, 'a>, admitted: &Admitted<'_, 'a>, cx: &Context<'a>) -> Demands<'a> {
    let mut demands = Demands::new();
    for &quota in admission.in_force.iter().filter(|&&quota| scope::counts_pod(quota, &admitted.pod, cx)) {
        for hard in hard_limits(quota).iter() {
            let value = match Meter::of(hard.name) {
                Meter::Requests(name @ (CPU | MEMORY)) => ("requests", name),
                Meter::Limits(name @ (CPU | MEMORY)) => ("limits", name),
                _ => continue,
            };
            if demands.get(&value).is_none_or(|earlier| !earlier.is_sure) {
                demands.insert(value, quota);
            }
        }
    }
    demands
}

fn check_container(container: &Container, admitted: &Admitted, demands: &Demands, cx: &Context, report: &mut Reporter) {
    // An amount that is written but cannot be read is the schema's finding.
    let has = |side, name| container.get("resources").get(side).entry(name).is_some();
    let is_missing = |side, name| {
        let amount = if side == "limits" { container.limits.get(name) } else { container.effective_request(name) };
        amount.is_none() && !has(side, name) && !has("limits", name)
    };
    let missing: Vec<_> = demands.iter().filter(|&(&(side, name), _)| is_missing(side, name)).collect();
    let Some((_, quota)) = missing.iter().min_by_key(|(_, quota)| !quota.is_sure) else { return };
    let of_quota = missing.iter().filter(|(_, other)| other.name == quota.name);
    let spell = |((side, name), _): &(&(&str, &str), &InForce)| format!("`{side}.{name}`");
    let message = format!(
        "{} states no {}, which ResourceQuota {} counts, so {}",
        container_noun(container, admitted.group),
        or_list(of_quota.map(spell)),
        quote(quota.name),
        refusal(admitted.group),
    );
    report
        .at_field(container.node, "resources", message)
        .help(format!(
            "Set {} in its `resources`, or add a LimitRange with defaults",
            and_list(missing.iter().map(spell))
        ))
        .warning_if(!quota.is_sure || admitted.is_in_doubt || may_gain_defaults(cx))
        .supersedes_derived();
}
