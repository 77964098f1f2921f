use crate::document::{Fault, FaultKind, MAX_DOCUMENT_BYTES, MAX_FILE_BYTES};
use crate::rules::{FileFault, Reporter};

rule! {
    /// A document is over 8 MiB, or a file over 256 MiB.
    ///
    /// The API server takes no request over 3 MiB. In a `List` each item counts on its own.
    id: "yaml/too-large",
    severity: Error,
    gate: ApiServer,
    follows: "kube-apiserver 1.34",
    checks: [File(check)],
    in_recipe: InRecipe::Blocks,
}

fn check(fault: &FileFault, report: &mut Reporter) {
    let FileFault::Document(Fault { kind, span, path }) = fault else { return };
    let (message, help) = match kind {
        FaultKind::FileTooLarge => (
            format!("The file is over {} MiB, so it was not read", MAX_FILE_BYTES >> 20),
            "Split it into several files",
        ),
        FaultKind::DocumentTooLarge => (
            format!("This object is over {} MiB, and the API server takes 3 at most", MAX_DOCUMENT_BYTES >> 20),
            "Keep bulk data in an image or on a volume",
        ),
        _ => return,
    };
    report.at_span(*span, path.clone(), message).help(help);
}
