use super::at_word;
use crate::document::Lookup;
use crate::program::Access;
use crate::rules::{Context, Process, Reporter};
use crate::workload::Owner;

rule! {
    /// A Job's pods use an index that they are not given.
    ///
    /// `JOB_COMPLETION_INDEX` is set only with `completionMode: Indexed`. Without it, every pod takes the same shard or
    /// rank, or fails to read one.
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
    gate: Start,
    follows: "Kubernetes 1.34's Job controller",
    checks: [Process(check)],
}

const INDEX: &str = "JOB_COMPLETION_INDEX";
const HELP: &str = "Set `completionMode: Indexed`, with `completions`";

fn check(process: &Process, _: &Context, report: &mut Reporter) {
    if !matches!(process.group.owner, Owner::Job(spec) if spec.get("completionMode").str() != Some("Indexed")) {
        return;
    }
    let uses = || process.variable_uses().filter(|it| it.name == INDEX);
    let mut fields =
        process.container.get("env").items().filter_map(|it| it.at(&["valueFrom", "fieldRef", "fieldPath"]));
    if let Some(field) = fields.find(|field| field.text().ends_with("job-completion-index']")) {
        report.at(field, "The Job is not `Indexed`, so its pods have no index and the variable is empty").help(HELP);
    } else if let Some(read) = uses().next()
        && uses().all(|it| it.access == Access::Read)
    {
        let message = format!("`{INDEX}` is used, but the Job is not `Indexed`, so it is never set");
        at_word(report, read.node, INDEX, message).help(HELP);
    }
}
