//! How results are printed.

pub mod findings;
pub mod github;
pub mod junit;
pub mod plan;
pub mod sarif;
mod table;

use std::io::{self, Write};

use annotate_snippets::renderer::Style;
use serde::Serialize;
pub use table::Table;
use willrun::Diagnostic;

pub const BOLD: Style = Style::new().bold();

/// "PyTorchJob bert, spec.runPolicy, from chart/templates/job.yaml", as far as that is known.
fn whereabouts(finding: &Diagnostic) -> Option<String> {
    let parts = [
        finding.object.as_ref().map(|object| format!("{} {}", object.kind, object.name).trim_end().to_owned()),
        Some(finding.path.clone()).filter(|path| !path.is_empty()),
        finding.source.as_ref().map(|template| format!("from {template}")),
    ];
    parts.into_iter().flatten().reduce(|a, b| format!("{a}, {b}"))
}

pub fn json(value: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, value)?;
    writeln!(out)
}
