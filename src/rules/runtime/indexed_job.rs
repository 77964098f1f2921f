use super::at_word;
use crate::diagnostic::words::quote;
use crate::document::Lookup;
use crate::kube::Kind;
use crate::rules::{Context, Process, Reporter};
use crate::workload::Owner;

rule! {
    /// A Job's pods use an index or a peer's name that they are not given.
    ///
    /// `JOB_COMPLETION_INDEX` is set only with `completionMode: Indexed`. A pod is found as `job-0.service` only if it
    /// also has that headless Service as its `subdomain`.
    ///
    /// ```yaml fails Job
    /// completionMode: NonIndexed
    /// template: {spec: {containers: {0: {args: [--shard=$(JOB_COMPLETION_INDEX)]}}}}
    /// ```
    /// ```yaml passes Job
    /// completionMode: Indexed
    /// completions: 4
    /// template: {spec: {containers: {0: {args: [--shard=$(JOB_COMPLETION_INDEX)]}}}}
    /// ```
    id: "runtime/indexed-job",
    severity: Warning,
    follows: "Kubernetes 1.34's Job controller",
    checks: [Process(check)],
}

const INDEX: &str = "JOB_COMPLETION_INDEX";

fn check(process: &Process, cx: &Context, report: &mut Reporter) {
    let Owner::Job(spec) = process.group.owner else { return };
    if spec.get("completionMode").str() != Some("Indexed") {
        let has_fallback = || process.container.env(INDEX).or(process.mention("JOB_COMPLETION_INDEX:")).is_some();
        if let Some(node) = process.mention(INDEX).filter(|_| !has_fallback()) {
            let message = format!("`{INDEX}` is used, but the Job is not `Indexed`, so it is never set");
            at_word(report, node, INDEX, message).help("Set `completionMode: Indexed`, with `completions`");
        }
    } else if process.is(Kind::Job) && process.peers > 1 && process.group.pod.get("subdomain").is_none() {
        let first = format!("{}-0.", cx.object.name());
        if let Some(node) = process.mention(&first) {
            let message =
                format!("The pods have no `subdomain`, so no name that starts with {} resolves", quote(&first));
            at_word(report, node, &first, message)
                .help("Set `subdomain` to the name of a headless Service that selects them");
        }
    }
}
