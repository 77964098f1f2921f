use crate::diagnostic::FINDINGS_LEFT_OUT;
use crate::diagnostic::words::quote;
use crate::document::{Fault, FaultKind};
use crate::rules::{FileFault, Reporter};

rule! {
    /// A key stands twice in one map, and the earlier value is lost.
    ///
    /// kubectl keeps the last value whole, and says nothing. A `<<` merge counts as writing its keys where it
    /// stands, so it replaces keys above it.
    ///
    /// ```yaml fails
    /// apiVersion: v1
    /// kind: Namespace
    /// metadata:
    ///   name: ml
    ///   labels: {team: vision}
    ///   labels: {tier: research}
    /// ```
    /// ```yaml passes
    /// apiVersion: v1
    /// kind: Namespace
    /// metadata:
    ///   name: ml
    ///   labels: {team: vision, tier: research}
    /// ```
    id: "yaml/duplicate-key",
    severity: Warning,
    gate: ApiServer,
    follows: "kubectl 1.34",
    checks: [File(check)],
}

fn check(fault: &FileFault, report: &mut Reporter) {
    if let FileFault::TooManyFaults = fault {
        return report.unchecked(FINDINGS_LEFT_OUT);
    }
    let FileFault::Document(Fault { kind, span, path }) = fault else { return };
    match *kind {
        FaultKind::DuplicateKey { key, lost } => {
            let message = format!("{} is written twice, so all that the earlier one holds is lost", quote(key));
            report
                .at_span(*span, path.clone(), message)
                .related_span(lost, "this one is dropped")
                .help("Join the two, or delete one. If this begins a new item of a list, put `- ` before it");
        }
        FaultKind::OverwrittenByMerge { key } => {
            let message = format!("The `<<` below also sets {}, so this value is lost", quote(key));
            report.at_span(*span, path.clone(), message).help("Move `<<` to the top of the map");
        }
        _ => {}
    }
}
