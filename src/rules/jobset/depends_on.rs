use std::collections::BTreeSet;

use super::subject::{JobSet, KINDS};
use crate::diagnostic::words::quote;
use crate::document::Lookup;
use crate::rules::{Context, Reporter};

rule! {
    /// An entry of a JobSet waits for one that does not come before it.
    ///
    /// So the first entry has no `dependsOn`. A `startupPolicy` of `InOrder` cannot be combined with it.
    ///
    /// ```yaml fails JobSet
    /// replicatedJobs: {0: {dependsOn: [{name: workers, status: Ready}]}}
    /// ```
    /// ```yaml passes JobSet
    /// replicatedJobs: {1: {dependsOn: [{name: driver, status: Ready}]}}
    /// ```
    id: "jobset/depends-on",
    severity: Error,
    gate: Operator,
    follows: "JobSet 0.12",
    checks: [Kinds(KINDS, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let Some(jobset) = JobSet::of(cx) else { return };
    let mut lists = jobset.jobs().filter_map(|job| job.node.get("dependsOn"));
    let Some(first_list) = lists.find(|list| !list.items().is_empty()) else { return };
    if let Some(order) = jobset.spec.at(&["startupPolicy", "startupPolicyOrder"]).filter(|it| it.text() == "InOrder") {
        jobset
            .refuse(report, order, "Both `InOrder` and `dependsOn` say when jobs start")
            .help("Remove `startupPolicy`")
            .related(first_list, "used here");
    }
    let Some(all) = jobset.job_names() else { return };
    let mut earlier = BTreeSet::new();
    for job in jobset.jobs() {
        let wanted = job.node.get("dependsOn").items().filter_map(|other| other.get("name"));
        for other in wanted.filter(|other| !earlier.contains(other.text())) {
            if !all.contains(other.text()) {
                jobset.refuse_unknown_job(report, other, &all);
            } else if other.text() == job.name {
                // JobSet lets this through, except on the first entry.
                report
                    .at(other, format!("{} waits for itself, so it never starts", quote(job.name)))
                    .help("Name an earlier entry, or remove the dependency")
                    .warning_if(!earlier.is_empty() || jobset.is_in_doubt);
            } else {
                let problem = format!("{} waits for {}, which comes after it", quote(job.name), other.describe());
                jobset.refuse(report, other, &problem).help("List each entry after those that it waits for");
            }
        }
        earlier.insert(job.name);
    }
}
