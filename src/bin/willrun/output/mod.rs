//! How results are printed.

pub mod findings;
pub mod github;
pub mod junit;
pub mod plan;
pub mod sarif;
mod table;

use std::io::{self, Write};
use std::path::Path;

use annotate_snippets::renderer::Style;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
pub use table::Table;
use willrun::Diagnostic;

const ESCAPED_IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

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

/// A relative path gives a relative reference.
pub fn file_uri(file: &str) -> String {
    let path = file.replace(std::path::MAIN_SEPARATOR, "/");
    let encoded = utf8_percent_encode(path.trim_start_matches('/'), ESCAPED_IN_PATH);
    format!("{}{encoded}", if Path::new(file).is_absolute() { "file:///" } else { "" })
}
