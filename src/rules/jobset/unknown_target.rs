use super::subject::{JobSet, KINDS};
use crate::document::Lookup;
use crate::rules::{Context, Reporter};

rule! {
    /// A JobSet's success or failure policy names an entry that the JobSet does not have.
    ///
    /// ```yaml fails JobSet
    /// successPolicy: {operator: All, targetReplicatedJobs: [leader]}
    /// ```
    /// ```yaml passes JobSet
    /// successPolicy: {operator: All, targetReplicatedJobs: [driver]}
    /// ```
    id: "jobset/unknown-target",
    severity: Error,
    follows: "JobSet 0.12",
    checks: [Kinds(KINDS, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let Some(jobset) = JobSet::of(cx) else { return };
    let policies = jobset.spec.get("successPolicy").into_iter().chain(jobset.failure_rules());
    let mut targets = policies.flat_map(|policy| policy.get("targetReplicatedJobs").items()).peekable();
    let Some(jobs) = targets.peek().and_then(|_| jobset.job_names()) else { return };
    for target in targets.filter(|target| !jobs.contains(target.text())) {
        jobset.refuse_unknown_job(report, target, &jobs);
    }
}
