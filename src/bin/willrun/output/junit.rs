//! Findings as JUnit XML: a suite for each file, and a case for each finding, or one that passes.

use std::collections::HashMap;
use std::io::{self, Write};

use willrun::diagnostic::words::printable;
use willrun::{Diagnostic, Report, Severity};

/// A finding below `failing` passes, and is in its case's output.
pub fn print<'f>(
    report: &'f Report,
    checked: impl Iterator<Item = &'f str>,
    failing: Severity,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut suites: Vec<(&str, &[Diagnostic])> = report
        .diagnostics
        .chunk_by(|a, b| a.file == b.file)
        .map(|same_file| (&*same_file[0].file, same_file))
        .collect();
    let with_findings: HashMap<_, _> = suites.iter().copied().collect();
    suites.extend(checked.filter(|file| !with_findings.contains_key(file)).map(|file| (file, &[][..])));
    suites.sort_by_key(|&(file, _)| file);

    let failures = |findings: &[Diagnostic]| findings.iter().filter(|finding| finding.severity >= failing).count();
    let tests: usize = suites.iter().map(|(_, findings)| findings.len().max(1)).sum();
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(
        out,
        r#"<testsuites name="willrun" tests="{tests}" failures="{}" errors="0">"#,
        failures(&report.diagnostics)
    )?;
    for (file, findings) in suites {
        let (file, tests, failures) = (escape(file), findings.len().max(1), failures(findings));
        writeln!(out, r#"  <testsuite name="{file}" tests="{tests}" failures="{failures}" errors="0">"#)?;
        if findings.is_empty() {
            writeln!(out, r#"    <testcase name="no findings" classname="{file}" file="{file}"/>"#)?;
        }
        findings.iter().try_for_each(|finding| print_case(finding, &file, finding.severity >= failing, out))?;
        writeln!(out, "  </testsuite>")?;
    }
    writeln!(out, "</testsuites>")
}

fn print_case(finding: &Diagnostic, file: &str, has_failed: bool, out: &mut dyn Write) -> io::Result<()> {
    let (rule, message, start) = (escape(&finding.rule), escape(&finding.message), finding.range.start);
    let (line, column, severity) = (start.line, start.column, finding.severity.name());
    let place = super::whereabouts(finding).map(|at| format!("\nIn {}", escape(&at))).unwrap_or_default();
    let body = format!("{file}:{line}:{column}: {severity}: {message}{place}\n{}", escape(&finding.help));
    writeln!(out, r#"    <testcase name="{rule} at {line}:{column}" classname="{file}" file="{file}" line="{line}">"#)?;
    match has_failed {
        true => writeln!(out, r#"      <failure type="{rule}" message="{message}">{body}</failure>"#)?,
        false => writeln!(out, "      <system-out>{body}</system-out>")?,
    }
    writeln!(out, "    </testcase>")
}

/// XML has no way at all to write most control characters, or the last two code points of the basic plane.
fn escape(text: &str) -> String {
    let entities = [('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;"), ('"', "&quot;")];
    let text = printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    entities.into_iter().fold(text, |text, (character, entity)| text.replace(character, entity))
}
