use super::subject::{JobSet, KINDS};
use crate::diagnostic::words::quote;
use crate::document::Lookup;
use crate::kube::Kind;
use crate::rules::{Context, Reporter};
use crate::workload::jobset::ReplicatedJob;

rule! {
    /// A JobSet, or an entry of it, makes no pods, or more than can be counted.
    ///
    /// Its `replicas` times its Job's `parallelism` may be 2,147,483,647 at most.
    ///
    /// ```yaml fails JobSet
    /// replicatedJobs: {1: {replicas: 2000000000}}
    /// ```
    /// ```yaml passes JobSet
    /// replicatedJobs: {1: {replicas: 2}}
    /// ```
    id: "jobset/replicas",
    severity: Error,
    gate: Operator,
    follows: "JobSet 0.12",
    checks: [Kinds(KINDS, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let Some(jobset) = JobSet::of(cx) else { return };
    if cx.object.is(Kind::JobSet) && jobset.spec.get("replicatedJobs").items().is_empty() {
        let names_one = jobset.spec.has("coordinator") || jobset.targets().next().is_some();
        let outcome = if names_one { "it is refused for naming one" } else { "it starts no pod" };
        report
            .at_field(jobset.spec, "replicatedJobs", format!("The JobSet has no entry, so {outcome}"))
            .help("List its Jobs under `replicatedJobs`")
            .warning_if(!names_one);
    }
    for job in jobset.jobs() {
        let (jobs, pods) = (job.replicas(), job.job_spec().get("parallelism").int().unwrap_or(1));
        if jobs < 0 {
            report
                .at_field(job.node, "replicas", format!("{} has {jobs} replicas, so it makes no Job", quote(job.name)))
                .help("Ask for 1 or more, or remove the entry")
                .warning();
        } else if jobs > 1 && pods <= i32::MAX.into() && jobs.saturating_mul(pods) > i32::MAX.into() {
            let problem = format!("{jobs} Jobs of {pods} pods are more than {} pods", i32::MAX);
            jobset.refuse_field(report, (job.node, "replicas"), &problem).help("Lower `replicas` or `parallelism`");
        }
        check_has_pod(job, &jobset, report);
    }
}

/// With no pod template there is no pod for the API server's own rules to fault.
fn check_has_pod(job: ReplicatedJob, jobset: &JobSet, report: &mut Reporter) {
    let mut holder = job.node;
    for field in ["template", "spec", "template", "spec"] {
        let Some(inner) = holder.get(field) else {
            report
                .at_field(
                    holder,
                    field,
                    format!("{} has no containers, so its Job can never be created", quote(job.name)),
                )
                .help("List them under `template.spec.template.spec.containers`")
                .warning_if(jobset.is_in_doubt);
            return;
        };
        holder = inner;
    }
}
