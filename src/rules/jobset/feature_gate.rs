use super::subject::{JobSet, KINDS};
use crate::diagnostic::words::quote;
use crate::document::{Lookup, Node};
use crate::rules::{Context, Reporter};

rule! {
    /// A JobSet needs a feature gate that is off by default.
    ///
    /// The actions `RestartJob` and `RestartJobAndIgnoreMaxRestarts` need the gate `RestartJob`, and the strategy
    /// `InPlaceRestart` the gate of that name. This is a warning until the config says whether the gate is on.
    ///
    /// ```yaml fails JobSet
    /// failurePolicy: {rules: [{name: retry, action: RestartJob}]}
    /// ```
    /// ```yaml config
    /// featureGates: {jobset: {RestartJob: true}}
    /// ```
    /// ```yaml passes JobSet
    /// failurePolicy: {rules: [{name: retry, action: RestartJob}]}
    /// ```
    id: "jobset/feature-gate",
    severity: Error,
    gate: Operator,
    follows: "JobSet 0.12",
    checks: [Kinds(KINDS, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let Some(jobset) = JobSet::of(cx) else { return };
    for (gate, value) in [("RestartJob", restart_job_action(&jobset)), ("InPlaceRestart", in_place_strategy(&jobset))] {
        let Some(value) = value else { continue };
        let (state, is_in_doubt) = match cx.config.feature_gate("jobset", gate) {
            Some(true) => continue,
            Some(false) => ("off", false),
            None => ("off by default", true),
        };
        jobset
            .refuse(
                report,
                value,
                &format!("{} needs JobSet's feature gate `{gate}`, which is {state}", quote(value.text())),
            )
            .help(format!("Turn the gate on, and say so in the config: `featureGates: {{jobset: {{{gate}: true}}}}`"))
            .warning_if(is_in_doubt);
    }
}

/// The first action that restarts one Job alone.
pub(super) fn restart_job_action<'a>(jobset: &JobSet<'a>) -> Option<Node<'a>> {
    let mut actions = jobset.failure_rules().filter_map(|rule| rule.get("action"));
    actions.find(|action| matches!(action.text(), "RestartJob" | "RestartJobAndIgnoreMaxRestarts"))
}

pub(super) fn in_place_strategy<'a>(jobset: &JobSet<'a>) -> Option<Node<'a>> {
    jobset.spec.at(&["failurePolicy", "restartStrategy"]).filter(|strategy| strategy.text() == "InPlaceRestart")
}
