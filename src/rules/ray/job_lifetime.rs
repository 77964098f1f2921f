use super::wording::{is_off, refuse, refuse_below, since};
use crate::document::edit::Value;
use crate::document::{Lookup, Node};
use crate::rules::{Context, Reporter};
use crate::workload::ray::{KINDS, RayJob};

rule! {
    /// A RayJob's TTL, deadline, retries or suspension cannot work.
    ///
    /// A TTL and `suspend` both delete the cluster, so they need `shutdownAfterJobFinishes`. A deadline is positive,
    /// and a TTL or a `backoffLimit` is not negative.
    ///
    /// ```yaml fails RayJob
    /// {ttlSecondsAfterFinished: 600, shutdownAfterJobFinishes: false}
    /// ```
    /// ```yaml passes RayJob
    /// {ttlSecondsAfterFinished: 600, shutdownAfterJobFinishes: true}
    /// ```
    id: "ray/job-lifetime",
    severity: Error,
    gate: Operator,
    follows: "KubeRay 1.7",
    checks: [Kinds(KINDS, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let Some(job) = RayJob::of(cx.object) else { return };
    since(4).check(cx, report, |report| refuse_below(0, job.get("ttlSecondsAfterFinished"), cx, report));
    for (field, least) in [("backoffLimit", 0), ("activeDeadlineSeconds", 1)] {
        refuse_below(least, job.get(field), cx, report);
    }
    let ttl = job.get("ttlSecondsAfterFinished").filter(|seconds| seconds.int() > Some(0));
    // With a selector, `suspend` is at fault whatever else is set.
    let suspend = job.get("suspend").filter(|suspend| suspend.is_true() && job.selector().is_none());
    if !is_off(job.get("shutdownAfterJobFinishes")) {
        return;
    }
    match (ttl.filter(|_| since(4).holds(cx)), suspend) {
        (Some(ttl), _) => since(4).check(cx, report, |report| report_no_shutdown(ttl, job, cx, report)),
        (None, Some(suspend)) => report_no_shutdown(suspend, job, cx, report),
        (None, None) => {}
    }
}

fn report_no_shutdown<'a>(field: Node, job: RayJob<'a>, cx: &Context<'a>, report: &mut Reporter) {
    let problem = format!("`{}` is {} without `shutdownAfterJobFinishes`", field.key(), field.text());
    let finding = refuse(field, &problem, cx, report);
    if job.get("deletionStrategy").has("deletionRules") {
        finding.help(format!("Remove `{}`: it does not go with `deletionRules`", field.key()));
    } else {
        let edits = cx.edit(|editor| editor.set(job.node, &["shutdownAfterJobFinishes"], Value::Bool(true)));
        finding.help("Set `shutdownAfterJobFinishes: true`").fix("Shut the cluster down after the job", false, edits);
    }
}
