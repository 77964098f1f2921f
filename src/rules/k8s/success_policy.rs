use super::Server;
use super::job::Job;
use super::server::{is_struct, name_of};
use crate::diagnostic::words::quote;
use crate::document::{Lookup, Node};
use crate::rules::{Context, Reporter};
use crate::workload::Group;

rule! {
    /// A Job's `successPolicy` is not valid, or can never be met.
    ///
    /// It is only for Indexed Jobs. Indexes count from 0, and are written in rising order with no spaces: `0,2-4`.
    ///
    /// ```yaml fails Job
    /// {completions: 8, successPolicy: {rules: [{succeededIndexes: 1-8}]}}
    /// ```
    /// ```yaml passes Job
    /// {completions: 8, successPolicy: {rules: [{succeededIndexes: 0-7}]}}
    /// ```
    id: "k8s/invalid-success-policy",
    severity: Error,
    gate: ApiServer,
    follows: "kube-apiserver 1.34",
    checks: [Pod(check)],
}

fn check(group: &Group, cx: &Context, report: &mut Reporter) {
    let Some(job) = Job::of(group, cx) else { return };
    let Some(policy) = job.spec.get("successPolicy") else { return };
    let server = &mut Server::of_template("Jobs", cx, report);
    job.needs_index("successPolicy", server);
    if let Some(completions @ 0..) = job.completions()
        && job.is_indexed()
    {
        let rules = server.field(policy, "rules").required().no_more_items_than(20).valid();
        rules.items().for_each(|rule| check_rule(rule, completions, server));
    }
}

fn check_rule(rule: Node, completions: i64, server: &mut Server) {
    if is_struct(rule) && !rule.has("succeededIndexes") && !rule.has("succeededCount") {
        let fault = format_args!("{} has no `succeededIndexes` or `succeededCount`", name_of(rule));
        server.refuse(rule, fault).help("Add one of them");
    }
    let mut indexes = server.field(rule, "succeededIndexes");
    let most = match indexes.no_longer_than(64 << 10).valid().str().map(|text| count_indexes(text, completions)) {
        Some(Ok(count)) => count,
        Some(Err(fault)) => {
            indexes.fail(&fault, "Write rising indexes below `completions`, with no spaces, as in `0,2-4`");
            completions
        }
        None => completions,
    };
    let mut count = server.field(rule, "succeededCount");
    if count.not_negative().valid().int().is_some_and(|count| count > most) {
        count.fail(&format_args!("is more than the {most} indexes that can succeed"), &format!("Use {most} or fewer"));
    }
}

fn count_indexes(text: &str, completions: i64) -> Result<i64, String> {
    if text.is_empty() {
        return Ok(0);
    }
    let (mut count, mut previous) = (0, -1);
    for interval in text.split(',') {
        let bounds = interval.split_once('-');
        let (first, last) = bounds.unwrap_or((interval, interval));
        let read = |index: &str| index.parse::<u32>().ok().map(i64::from);
        match read(first).zip(read(last)) {
            None => return Err(format!("has {} in place of an index or a range", quote(interval))),
            Some((_, last)) if last >= completions => {
                return Err(format!("has the index {last} in a Job of {completions} completions"));
            }
            Some((first, last)) if first <= previous || (bounds.is_some() && last <= first) => {
                return Err(format!("does not rise at {}", quote(interval)));
            }
            Some((first, last)) => (count, previous) = (count + last - first + 1, last),
        }
    }
    Ok(count)
}
