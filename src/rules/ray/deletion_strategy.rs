use std::collections::BTreeMap;

use super::wording::{refuse, refuse_field};
use crate::diagnostic::GateId;
use crate::document::{Lookup, Node};
use crate::rules::{Context, Reporter};
use crate::workload::ray::{KINDS, RayCluster, RayJob};

rule! {
    /// A RayJob's `deletionStrategy` is incomplete or contradicts itself.
    ///
    /// It has either both `onSuccess` and `onFailure`, or `deletionRules`. Rules replace `shutdownAfterJobFinishes`;
    /// each has one condition, and for one condition the workers go before the cluster, and that before the job. A
    /// selected cluster cannot be deleted, nor the workers of an autoscaled one.
    ///
    /// ```yaml fails RayJob
    /// deletionStrategy: {onSuccess: {policy: DeleteCluster}}
    /// ```
    /// ```yaml passes RayJob
    /// deletionStrategy: {onSuccess: {policy: DeleteCluster}, onFailure: {policy: DeleteWorkers}}
    /// ```
    id: "ray/deletion-strategy",
    severity: Error,
    gate: Operator,
    follows: "KubeRay 1.7 and its CRDs",
    checks: [Kinds(KINDS, check)],
}

const NOT_STORED: &str = "so the API server refuses the job";
const OUTCOMES: [&str; 2] = ["onSuccess", "onFailure"];
/// In the order in which they must come due.
const STEPS: [&str; 3] = ["DeleteWorkers", "DeleteCluster", "DeleteSelf"];

fn check(cx: &Context, report: &mut Reporter) {
    let Some(job) = RayJob::of(cx.object) else { return };
    let Some(strategy) = job.get("deletionStrategy").filter(|strategy| strategy.is_map()) else { return };
    let help = "Set both `onSuccess` and `onFailure`, or only `deletionRules`";
    let missing = OUTCOMES.into_iter().find(|outcome| !strategy.has(outcome));
    match (strategy.get("deletionRules"), OUTCOMES.iter().find_map(|outcome| strategy.get(outcome)), missing) {
        (Some(_), Some(older), _) => {
            report
                .at(older, format!("`{}` is set beside `deletionRules`, {NOT_STORED}", older.key()))
                .at_gate(GateId::ApiServer)
                .help(help);
        }
        (Some(rules), None, _) => check_rules(rules, job, cx, report),
        (None, _, Some(missing)) => {
            report
                .at_field(strategy, missing, format!("The strategy has no `{missing}`, {NOT_STORED}"))
                .at_gate(GateId::ApiServer)
                .help(help);
        }
        (None, _, None) => {
            OUTCOMES.iter().filter_map(|key| strategy.get(key)).for_each(|on| check_outcome(on, job, cx, report));
        }
    }
}

fn shutdown(job: RayJob<'_>) -> Option<Node<'_>> {
    job.get("shutdownAfterJobFinishes").filter(|switch| switch.is_true())
}

fn check_outcome(outcome: Node, job: RayJob, cx: &Context, report: &mut Reporter) {
    let Some(policy) = outcome.get("policy") else {
        refuse_field((outcome, "policy"), &format!("`{}` has no `policy`", outcome.key()), cx, report)
            .help("Write `DeleteCluster`, `DeleteWorkers`, `DeleteSelf` or `DeleteNone`");
        return;
    };
    check_policy(policy, job, cx, report);
    if let Some(switch) = shutdown(job)
        && policy.str() == Some("DeleteNone")
    {
        refuse(policy, "`DeleteNone` keeps the cluster that `shutdownAfterJobFinishes` deletes", cx, report)
            .help("Remove `shutdownAfterJobFinishes`, or choose another policy")
            .related(switch, "set here");
    }
}

fn check_policy(policy: Node, job: RayJob, cx: &Context, report: &mut Reporter) {
    let autoscales = || RayCluster::of(cx.object).is_some_and(RayCluster::autoscales);
    let (cluster, help) = match policy.str() {
        Some("DeleteCluster" | "DeleteWorkers") if job.selector().is_some() => {
            ("a selected cluster", "Use `DeleteSelf` or `DeleteNone`")
        }
        Some("DeleteWorkers") if autoscales() => {
            ("an autoscaled cluster", "Use another policy; idle workers go anyway")
        }
        _ => return,
    };
    refuse(policy, &format!("{} cannot be used on {cluster}", policy.describe()), cx, report).help(help);
}

#[inline(never)]
fn check_rules(rules: Node, job: RayJob, cx: &Context, report: &mut Reporter) {
    if let Some(switch) = shutdown(job) {
        refuse(rules, "`deletionRules` are set beside `shutdownAfterJobFinishes`", cx, report)
            .help("Remove `shutdownAfterJobFinishes`, and add a rule with `DeleteCluster`")
            .related(switch, "set here");
    }
    let mut seen = BTreeMap::new();
    for rule in rules.items() {
        let Some(status) = rule.get("condition").and_then(|condition| status_of(condition, report)) else { continue };
        let Some(policy) = rule.get("policy").filter(|policy| policy.str().is_some()) else { continue };
        check_policy(policy, job, cx, report);
        if let Some(earlier) = seen.insert((status.key(), status.text(), policy.text()), rule) {
            refuse(rule, &format!("Two rules have {} for {}", policy.describe(), status.describe()), cx, report)
                .help("Remove one of them")
                .related(earlier, "the other rule");
        }
    }
    let ttl = |rule: Node| rule.get("condition").get("ttlSeconds").map_or(Some(0), Lookup::int);
    for (&(key, status, policy), &rule) in &seen {
        let steps_before = STEPS.iter().rev().skip_while(|step| **step != policy).skip(1);
        let before = steps_before.filter_map(|step| Some((step, *seen.get(&(key, status, *step))?))).next();
        if let Some((step, earlier)) = before
            && let Some((due, due_before)) = ttl(rule).zip(ttl(earlier)).filter(|(due, before)| due < before)
            && let Some(condition) = rule.get("condition")
        {
            let problem = format!("`{policy}` is due after {due} s, but `{step}` only after {due_before} s");
            refuse_field((condition, "ttlSeconds"), &problem, cx, report)
                .help(format!("Set this `ttlSeconds` to {due_before} or more"))
                .related(earlier, "this must come first");
        }
    }
}

/// The one status that a condition waits for.
fn status_of<'a>(condition: Node<'a>, report: &mut Reporter) -> Option<Node<'a>> {
    let which = match (condition.get("jobStatus"), condition.get("jobDeploymentStatus")) {
        (Some(_), Some(_)) => "both `jobStatus` and",
        (None, None) => "neither `jobStatus` nor",
        (of_job, of_deployment) => return of_job.or(of_deployment),
    };
    report
        .at(condition, format!("The condition has {which} `jobDeploymentStatus`, {NOT_STORED}"))
        .at_gate(GateId::ApiServer)
        .help("Give each rule exactly one of the two");
    None
}
