use super::subject::{JobSet, KINDS};
use crate::diagnostic::words::{count, quote};
use crate::document::{Lookup, Node};
use crate::kube::name::Shape;
use crate::rules::{Context, Reporter};
use crate::workload::jobset::ReplicatedJob;

rule! {
    /// A JobSet's `coordinator` is not one of its pods, or has too long an address.
    ///
    /// Its Job must be Indexed and state `completions`, and both indexes count from 0. The address
    /// `<jobset>-<entry>-<job>-<pod>.<subdomain>` becomes a label of up to 63 characters; the subdomain is the
    /// JobSet's name again, unless `network.subdomain` is set.
    ///
    /// ```yaml fails JobSet
    /// coordinator: {replicatedJob: driver, podIndex: 1}
    /// ```
    /// ```yaml passes JobSet
    /// coordinator: {replicatedJob: driver, podIndex: 0}
    /// ```
    id: "jobset/coordinator",
    severity: Error,
    gate: Operator,
    follows: "JobSet 0.12",
    checks: [Kinds(KINDS, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let Some(jobset) = JobSet::of(cx) else { return };
    let Some(coordinator) = jobset.spec.get("coordinator") else { return };
    let Some((name, jobs)) = coordinator.get("replicatedJob").zip(jobset.job_names()) else { return };
    let Some(job) = jobset.jobs().find(|job| job.name == name.text()) else {
        return jobset.refuse_unknown_job(report, name, &jobs);
    };
    let mut index_among = |field, size: i64, noun| {
        let index = coordinator.get(field).int().unwrap_or_default();
        if (0..size).contains(&index) {
            return Some(index);
        }
        let problem =
            format!("`{field}` is {index}, but {} has {}", quote(job.name), count(size.max(0).unsigned_abs(), noun));
        jobset.refuse_field(report, (coordinator, field), &problem).help(format!("Count the {noun}s from 0"));
        None
    };
    let job_index = index_among("jobIndex", job.replicas(), "Job");
    let pods = job.job_spec().get("completions").int();
    let pod_index = if jobset.is_template { None } else { pods.and_then(|pods| index_among("podIndex", pods, "pod")) };
    // With `parallelism` alone the Job itself is refused, for the same lack.
    let is_uncounted = |spec: Node| spec.is_map() && !spec.has("completions") && !spec.has("parallelism");
    if !job.is_indexed() || (job.job_spec().is_some_and(is_uncounted) && !jobset.is_template) {
        let lack = if job.is_indexed() { "states no `completions`" } else { "is not Indexed" };
        jobset
            .refuse(report, name, &format!("The coordinator's Job {} {lack}", quote(job.name)))
            .help("Give that Job `completions`, and leave out its `completionMode`");
    } else if let Some(indexes) = job_index.zip(pod_index) {
        check_address(coordinator, job, indexes, &jobset, cx, report);
    }
}

fn check_address(
    coordinator: Node,
    job: ReplicatedJob,
    (job_index, pod_index): (i64, i64),
    jobset: &JobSet,
    cx: &Context,
    report: &mut Reporter,
) {
    let name = cx.object.stored_name();
    let subdomain = jobset.spec.at(&["network", "subdomain"]).filter(|subdomain| subdomain.filled().is_some());
    let address = format!("{name}-{}-{job_index}-{pod_index}.{}", job.name, subdomain.str().unwrap_or(&name));
    let limit = Shape::LabelWord.longest();
    if let Some(node) = subdomain.or(cx.object.name_node())
        && address.len() > limit
    {
        let size = format!("has {} characters, but a label holds {limit}", address.len());
        jobset
            .refuse(report, node, &format!("The coordinator's address {} {size}", quote(&address)))
            .help("Shorten the name, or set a short `network.subdomain`")
            .related(coordinator, "this makes the label");
    }
}
