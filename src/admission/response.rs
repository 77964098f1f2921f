//! Words a verdict for a user of kubectl and for the audit log, and writes the response.

use std::fmt::Write;

use serde::Serialize;

use super::decision::Subject;
use super::request::{API_VERSION, KIND};
use super::verdict::{Note, Verdict};
use crate::diagnostic::words::{count, printable};
use crate::policy::Mode;

// In characters. Past these the API server may cut a warning short, and silently drops the rest.
const LONGEST_WARNING: usize = 256;
const ALL_WARNINGS: usize = 4096;

/// Keeps the answer to an object with countless faults to a size that someone might read.
const MOST_ERRORS: usize = 200;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Review<'a> {
    api_version: &'a str,
    kind: &'a str,
    response: Response<'a>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Response<'a> {
    uid: &'a str,
    allowed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<Status>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    audit_annotations: Option<Audit>,
}

#[derive(Serialize)]
struct Status {
    code: u16,
    reason: &'static str,
    message: String,
}

/// Rules alone, since a message may quote a value that the audit policy keeps out of the log.
#[derive(Serialize)]
struct Audit {
    mode: &'static str,
    #[serde(skip_serializing_if = "String::is_empty")]
    errors: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    warnings: String,
}

/// There is a `subject` if there are findings.
pub(super) fn write(uid: &str, subject: Option<&Subject>, mode: Mode, verdict: &Verdict) -> String {
    let mut response = Response { uid, allowed: true, ..Response::default() };
    if let Some(subject) = subject {
        let (errors, warnings) = (subject.errors.join(","), subject.warnings.join(","));
        response.audit_annotations = Some(Audit { mode: mode.name(), errors, warnings });
        response.warnings = match mode {
            Mode::Enforce => warning_lines(&[], &verdict.warnings),
            Mode::Warn => warning_lines(&verdict.errors, &verdict.warnings),
            Mode::Audit => Vec::new(),
        };
        if mode == Mode::Enforce && !verdict.errors.is_empty() {
            response.allowed = false;
            response.status =
                Some(Status { code: 403, reason: "Forbidden", message: denial(subject, &verdict.errors) });
        }
    }
    serde_json::to_string(&Review { api_version: API_VERSION, kind: KIND, response })
        .expect("structs of strings and numbers always serialise")
}

/// kubectl prints this after `admission webhook "…" denied the request: `.
fn denial(Subject { kind, name, .. }: &Subject, errors: &[Note]) -> String {
    let noun = if name.is_empty() { format!("This {kind}") } else { format!("{kind} \"{name}\"") };
    let mut text = format!("{} has {}", printable(&noun), count(errors.len() as u64, "error"));
    for error in errors.iter().take(MOST_ERRORS) {
        let _ = write!(text, "\n\nerror[{}]: {}", printable(&error.rule), printable(&error.message));
        for (label, detail) in [("at", &error.path), ("help", &error.help)] {
            if !detail.is_empty() {
                let _ = write!(text, "\n  {label}: {}", printable(detail));
            }
        }
    }
    if errors.len() > MOST_ERRORS {
        let _ = write!(text, "\n\n{}", remainder(errors.len() - MOST_ERRORS, "more error"));
    }
    text
}

/// As many as the API server passes on, and then a line that counts the others.
fn warning_lines(errors: &[Note], warnings: &[Note]) -> Vec<String> {
    let mut lines = Vec::new();
    let mut room = ALL_WARNINGS - LONGEST_WARNING;
    for (position, note) in errors.iter().chain(warnings).enumerate() {
        let line = warning_line(if position < errors.len() { "would be denied: " } else { "" }, note);
        let Some(left) = room.checked_sub(line.chars().count()) else {
            lines.push(remainder(errors.len() + warnings.len() - position, "more warning"));
            break;
        };
        room = left;
        lines.push(line);
    }
    lines
}

fn remainder(left_out: usize, noun: &str) -> String {
    format!("willrun has {}; `willrun check` lists them all", count(left_out as u64, noun))
}

/// The rule and message always; the path and then the help where there is room for them whole.
fn warning_line(preface: &str, note: &Note) -> String {
    let mut line = format!("{}: {preface}{}", printable(&note.rule), printable(&note.message));
    if line.chars().count() > LONGEST_WARNING {
        return line.chars().take(LONGEST_WARNING - 1).chain(['…']).collect();
    }
    for (before, detail, after) in [(" (at ", &note.path, ")"), (". ", &note.help, "")] {
        let part = [before, &printable(detail), after].concat();
        if !detail.is_empty() && line.chars().chain(part.chars()).count() <= LONGEST_WARNING {
            line += &part;
        }
    }
    line
}
