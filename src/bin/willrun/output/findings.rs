//! Findings for a person: each with its lines of source, then a summary.

use std::collections::HashMap;
use std::io::{self, Write};

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use willrun::diagnostic::words::{count, printable};
use willrun::diagnostic::{LineIndex, Range, Span, Summary};
use willrun::project::File;
use willrun::{Diagnostic, Report, Severity, document};

use super::BOLD;

/// Longer source, such as minified JSON, is not shown: it would cost its length again for each finding.
const LONGEST_FRAME: usize = 4096;

pub fn print<'f>(report: &Report, files: impl Iterator<Item = &'f File>, out: &mut dyn Write) -> io::Result<()> {
    let files: HashMap<&str, &File> = files.map(|file| (&*file.name, file)).collect();
    let renderer = Renderer::styled();
    for same_file in report.diagnostics.chunk_by(|a, b| a.file == b.file) {
        let decoded = files.get(&*same_file[0].file).and_then(|file| document::decode(&file.bytes).ok());
        let text = decoded.as_ref().map_or("", |text| &text.content);
        let frames = Frames { text, lines: LineIndex::new(text) };
        for diagnostic in same_file {
            writeln!(out, "{}\n", renderer.render(&[frames.describe(diagnostic)]))?;
        }
    }
    print_summary(&report.summary, out)?;
    print_offer(&report.diagnostics, out)
}

struct Frames<'t> {
    text: &'t str,
    lines: LineIndex<'t>,
}

impl<'t> Frames<'t> {
    fn describe(&self, diagnostic: &'t Diagnostic) -> Group<'t> {
        let level = match diagnostic.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Info => Level::INFO,
        };
        let (file, start) = (printable(&diagnostic.file), diagnostic.range.start);
        let mut group = Group::with_title(level.primary_title(&diagnostic.message).id(&diagnostic.rule));
        let (near, far): (Vec<_>, Vec<_>) = diagnostic
            .related
            .iter()
            .partition(|related| self.whole_lines([diagnostic.range, related.range]).is_some());
        let marks = near.iter().map(|related| (related.range, AnnotationKind::Context, Some(&*related.message)));
        let marks: Vec<_> = [(diagnostic.range, AnnotationKind::Primary, None)].into_iter().chain(marks).collect();
        group = match self.snippet(&marks) {
            Some(snippet) => group.element(snippet.path(file)),
            None => group.element(Origin::path(file).line(start.line).char_column(start.column)),
        };
        for related in far {
            group =
                group.element(Level::NOTE.message(format!("line {}: {}", related.range.start.line, related.message)));
        }
        if let Some(place) = super::whereabouts(diagnostic) {
            group = group.element(Level::NOTE.with_name("in").message(printable(&place).into_owned()));
        }
        group.element(Level::HELP.message(&diagnostic.help))
    }

    fn snippet(
        &self,
        marks: &[(Range, AnnotationKind, Option<&'t str>)],
    ) -> Option<Snippet<'t, annotate_snippets::Annotation<'t>>> {
        let (first_line, frame) = self.whole_lines(marks.iter().map(|&(range, ..)| range))?;
        let inside = |position| self.lines.offset(position).clamp(frame.start(), frame.end()) - frame.start();
        let annotations =
            marks.iter().map(|&(range, kind, label)| kind.span(inside(range.start)..inside(range.end)).label(label));
        Some(Snippet::source(frame.of(self.text)).line_start(first_line).annotations(annotations))
    }

    /// The first line's number and the text of the lines that hold all the ranges, if that is fit to show.
    fn whole_lines(&self, ranges: impl IntoIterator<Item = Range>) -> Option<(usize, Span)> {
        let (first, last) = ranges
            .into_iter()
            .map(|range| (range.start.line, range.end.line))
            .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))?;
        let frame = self.lines.line(first).through(self.lines.line(last));
        (1..=LONGEST_FRAME).contains(&(frame.end() - frame.start())).then_some((first, frame))
    }
}

fn print_offer(findings: &[Diagnostic], out: &mut dyn Write) -> io::Result<()> {
    let fixable = findings.iter().filter(|finding| !finding.fixes.is_empty());
    let safe = fixable.clone().filter(|finding| finding.fixes.iter().any(|fix| fix.safe)).count();
    match (safe, fixable.count() - safe) {
        (0, 0) => Ok(()),
        (safe, 0) => writeln!(out, "`--fix` fixes {safe} of them."),
        (0, others) => writeln!(out, "`--unsafe-fixes` fixes {others} of them; `--diff` with it shows how."),
        (safe, others) => writeln!(out, "`--fix` fixes {safe} of them, and `--unsafe-fixes` {others} more."),
    }
}

pub fn print_summary(summary: &Summary, out: &mut dyn Write) -> io::Result<()> {
    let found = [(summary.errors, "error"), (summary.warnings, "warning"), (summary.infos, "note")];
    let found: Vec<_> = found.iter().filter(|(n, _)| *n > 0).map(|&(n, noun)| count(n as u64, noun)).collect();
    let found = if found.is_empty() { "No findings".to_owned() } else { found.join(", ") };
    let checked = count((summary.objects - summary.skipped) as u64, "object");
    write!(out, "{BOLD}{found}{BOLD:#} in {checked} of {}", count(summary.files as u64, "file"))?;
    if summary.skipped > 0 {
        write!(out, "; {} of other kinds skipped", summary.skipped)?;
    }
    writeln!(out, ".")?;
    summary.unchecked.iter().try_for_each(|note| writeln!(out, "Not checked: {note}."))
}
