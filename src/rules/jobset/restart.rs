use super::feature_gate::{in_place_strategy, restart_job_action};
use super::subject::{JobSet, KINDS};
use crate::diagnostic::words::{and_list, quote};
use crate::document::Lookup;
use crate::rules::{Context, Reporter};

rule! {
    /// A JobSet's Jobs do not suit the way in which it restarts them.
    ///
    /// `InPlaceRestart` needs, in each Job, `backoffLimit: 2147483647`, `podReplacementPolicy: Failed`, and
    /// `completions` equal to `parallelism`. The `RestartJob` actions allow 1,024 replicas an entry.
    ///
    /// ```yaml config
    /// featureGates: {jobset: {RestartJob: true}}
    /// ```
    /// ```yaml fails JobSet
    /// failurePolicy: {rules: [{name: retry, action: RestartJob}]}
    /// replicatedJobs: {1: {replicas: 1025}}
    /// ```
    /// ```yaml passes JobSet
    /// failurePolicy: {rules: [{name: retry, action: RestartJob}]}
    /// replicatedJobs: {1: {replicas: 1024}}
    /// ```
    id: "jobset/restart",
    severity: Error,
    gate: Operator,
    follows: "JobSet 0.12",
    checks: [Kinds(KINDS, check_restart_job), Kinds(KINDS, check_in_place)],
}

const MOST_REPLICAS: i64 = 1024;

/// With its gate off the JobSet is refused as well, so an unknown gate leaves no doubt.
fn check_restart_job(cx: &Context, report: &mut Reporter) {
    let Some(jobset) = JobSet::of(cx) else { return };
    if !may_be_on("RestartJob", cx) {
        return;
    }
    let Some(action) = restart_job_action(&jobset) else { return };
    for job in jobset.jobs().filter(|job| job.replicas() > MOST_REPLICAS) {
        let (name, replicas) = (quote(job.name), job.replicas());
        let problem = format!("{name} has {replicas} replicas, but {} allows {MOST_REPLICAS}", action.describe());
        jobset
            .refuse_field(report, (job.node, "replicas"), &problem)
            .help("Split the entry, or restart the whole JobSet")
            .related(action, "this action");
    }
}

fn check_in_place(cx: &Context, report: &mut Reporter) {
    let Some(jobset) = JobSet::of(cx) else { return };
    if !may_be_on("InPlaceRestart", cx) {
        return;
    }
    let Some(strategy) = in_place_strategy(&jobset) else { return };
    for (job, spec) in jobset.jobs().filter_map(|job| Some((job, job.job_spec()?))) {
        let completions = spec.get("completions").int();
        let needs = [
            ("backoffLimit", "`backoffLimit: 2147483647`", spec.get("backoffLimit").int() == Some(i32::MAX.into())),
            (
                "podReplacementPolicy",
                "`podReplacementPolicy: Failed`",
                spec.get("podReplacementPolicy").str() == Some("Failed"),
            ),
            (
                "completions",
                "`completions` equal to `parallelism`",
                jobset.is_template || (completions.is_some() && completions == spec.get("parallelism").int()),
            ),
        ];
        let unmet = needs.into_iter().filter(|&(.., is_met)| !is_met);
        let Some((field, ..)) = unmet.clone().next() else { continue };
        let lacks = and_list(unmet.map(|(_, need, _)| need));
        jobset
            .refuse_field(report, (spec, field), &format!("{} lacks what `InPlaceRestart` needs", quote(job.name)))
            .help(format!("Give its Job {lacks}"))
            .related(strategy, "this strategy");
    }
}

fn may_be_on(gate: &str, cx: &Context) -> bool {
    cx.config.feature_gate("jobset", gate) != Some(false)
}
