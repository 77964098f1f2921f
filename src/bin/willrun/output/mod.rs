//! How results are printed.

pub mod findings;
pub mod plan;
mod table;

use std::io::{self, Write};

use annotate_snippets::renderer::Style;
use serde::Serialize;
pub use table::Table;

pub const BOLD: Style = Style::new().bold();

pub fn json(value: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, value)?;
    writeln!(out)
}
