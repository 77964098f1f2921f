//! Findings as GitHub's workflow commands, which show beside the lines of a pull request.

use std::io::{self, Write};

use willrun::diagnostic::Range;
use willrun::diagnostic::words::printable;
use willrun::{Report, Severity};

pub fn print(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    for finding in &report.diagnostics {
        let command = if finding.severity == Severity::Info { "notice" } else { finding.severity.name() };
        let Range { start, end } = finding.range;
        // GitHub drops an annotation that has columns and several lines.
        let columns = if start.line == end.line {
            format!(",col={},endColumn={}", start.column, end.column)
        } else {
            String::new()
        };
        let (file, title) = (property(&finding.file), property(&finding.rule));
        let lines = [
            Some(finding.message.clone()),
            super::whereabouts(finding).map(|at| format!("In {at}")),
            Some(finding.help.clone()),
        ];
        let body = lines.iter().flatten().map(|line| data(line)).collect::<Vec<_>>().join("%0A");
        writeln!(
            out,
            "::{command} file={file},line={},endLine={}{columns},title={title}::{body}",
            start.line, end.line
        )?;
    }
    super::findings::print_summary(&report.summary, out)
}

/// With no line end in it, a user's text cannot start a command of its own.
fn data(text: &str) -> String {
    printable(text).replace('%', "%25")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
