use super::subject::{JobSet, KINDS};
use crate::document::{Lookup, Node};
use crate::kube::name::Shape;
use crate::rules::names::DerivedName;
use crate::rules::{Context, Reporter};
use crate::workload::jobset::ReplicatedJob;

rule! {
    /// A name in a JobSet cannot be part of the names that are made from it.
    ///
    /// A Job is named `<jobset>-<entry>-<index>`, and its pods add `-<index>-xxxxx`. That must start with a letter,
    /// hold no dot and fit in 63 characters, as must `groupName` and `network.subdomain`. A TrainJob becomes a
    /// JobSet of its own name, which leaves it 48 characters on most runtimes.
    ///
    /// ```yaml fails JobSet
    /// network: {subdomain: train.local}
    /// ```
    /// ```yaml passes JobSet
    /// network: {subdomain: train}
    /// ```
    id: "jobset/name",
    severity: Error,
    gate: Operator,
    follows: "JobSet 0.12",
    checks: [Kinds(KINDS, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let Some(jobset) = JobSet::of(cx) else { return };
    let mut check_shape = |node: Option<Node>, shape: Shape| {
        let Some((node, Err(fault))) = node.zip(node.str().map(|name| shape.check(name))) else { return true };
        jobset.refuse(report, node, &format!("The {} {} {fault}", node.key(), node.describe())).help(shape.help());
        false
    };
    let unless_empty = |node: Option<_>| node.filter(|node: &Node| node.filled().is_some());
    check_shape(unless_empty(jobset.spec.at(&["network", "subdomain"])), Shape::Dns1035Label);
    let well_named = jobset.jobs().filter(|job| {
        check_shape(unless_empty(job.node.get("groupName")), Shape::Dns1035Label);
        check_shape(unless_empty(job.node.get("name")), Shape::DnsLabel)
    });
    let longest = well_named.map(longest_suffix).max_by_key(|(_, suffix)| suffix.len());
    if let Some((what, suffix)) = longest
        && !jobset.is_template
    {
        let name = DerivedName { what, suffix: &suffix, shape: Shape::Dns1035Label, outcome: jobset.outcome };
        if let Some(finding) = name.check(cx, report) {
            finding.warning_if(jobset.is_in_doubt);
        }
    }
}

/// The thing with the longest name that an entry makes, and what that name adds to the JobSet's.
fn longest_suffix(job: ReplicatedJob) -> (&'static str, String) {
    let last_job = format!("-{}-{}", job.name, job.replicas().saturating_sub(1));
    match job.job_spec().get("completions").int() {
        _ if !job.is_indexed() => ("a Job", last_job),
        Some(pods) => ("a pod", format!("{last_job}-{}-xxxxx", pods.saturating_sub(1))),
        // JobSet does not look at this one, but the API server does when the Job is made.
        None => ("a pod's host", last_job + "-0"),
    }
}
