use crate::document::{Fault, FaultKind, MAX_DEPTH};
use crate::rules::{FileFault, Reporter};

rule! {
    /// Maps and lists are nested more than 256 levels deep.
    ///
    /// No kind that makes pods comes near that depth, so the document is not read.
    id: "yaml/too-deep",
    severity: Error,
    gate: ApiServer,
    follows: "a limit of willrun's own",
    checks: [File(check)],
    in_recipe: InRecipe::Blocks,
}

fn check(fault: &FileFault, report: &mut Reporter) {
    if let FileFault::Document(Fault { kind: FaultKind::TooDeep, span, path }) = fault {
        report
            .at_span(
                *span,
                path.clone(),
                format!("Nesting passes {MAX_DEPTH} levels here, so the document was not read"),
            )
            .help("Look for brackets that are never closed, or for a generator that recurses");
    }
}
