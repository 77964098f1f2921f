use crate::diagnostic::words::quote;
use crate::document::{Fault, FaultKind};
use crate::rules::{FileFault, Reporter};

rule! {
    /// Two objects have no `---` between them, so only one is created.
    ///
    /// kubectl reads the two as one map, in which the later keys replace the earlier ones. It also ignores
    /// whatever follows the end of a document, such as a `...` line, until the next `---`.
    ///
    /// ```yaml fails
    /// apiVersion: v1
    /// kind: Namespace
    /// metadata: {name: vision}
    /// apiVersion: v1
    /// kind: Namespace
    /// metadata: {name: speech}
    /// ```
    /// ```yaml passes
    /// apiVersion: v1
    /// kind: Namespace
    /// metadata: {name: vision}
    /// ---
    /// apiVersion: v1
    /// kind: Namespace
    /// metadata: {name: speech}
    /// ```
    id: "yaml/missing-separator",
    severity: Warning,
    gate: ApiServer,
    follows: "kubectl 1.34",
    checks: [File(check)],
}

fn check(fault: &FileFault, report: &mut Reporter) {
    let FileFault::Document(Fault { kind, span, path }) = fault else { return };
    match *kind {
        FaultKind::MissingSeparator { lost_kind, lost_name } => {
            let lost = format!("{lost_kind:.100} {}", quote(lost_name));
            let message = format!("A second object starts here with no `---`, so {lost} above it is never created");
            report.at_span(*span, path.clone(), message).help("Put a `---` line above this one");
        }
        FaultKind::TrailingText => {
            report
                .at_span(*span, path.clone(), "The document ends before this, so kubectl ignores the text from here on")
                .help("Put a `---` line above this one, or indent the document's first line like the rest");
        }
        _ => {}
    }
}
