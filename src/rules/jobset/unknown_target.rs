use super::subject::{JobSet, KINDS};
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
    gate: Operator,
    follows: "JobSet 0.12",
    checks: [Kinds(KINDS, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let Some(jobset) = JobSet::of(cx) else { return };
    let Some(jobs) = jobset.targets().next().and_then(|_| jobset.job_names()) else { return };
    for target in jobset.targets().filter(|target| !jobs.contains(target.text())) {
        jobset.refuse_unknown_job(report, target, &jobs);
    }
}
