use crate::document::{Fault, FaultKind, MAX_ALIAS_NODES};
use crate::rules::{FileFault, Reporter};

rule! {
    /// Aliases would add more than a million values to one document.
    ///
    /// Anchors that repeat other anchors multiply, and a few lines can stand for gigabytes. kubectl refuses such
    /// a document too.
    id: "yaml/alias-expansion",
    severity: Error,
    gate: ApiServer,
    follows: "kubectl 1.34",
    checks: [File(check)],
    in_recipe: InRecipe::Blocks,
}

fn check(fault: &FileFault, report: &mut Reporter) {
    if let FileFault::Document(Fault { kind: FaultKind::AliasExpansion, span, path }) = fault {
        let message = format!("With this alias the document grows by over {MAX_ALIAS_NODES} values, so it is refused");
        report.at_span(*span, path.clone(), message).help("Use fewer anchors that are made of other anchors");
    }
}
