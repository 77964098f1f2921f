//! Words a verdict for a user of kubectl, and writes the response.

use std::fmt::Write;

use serde::Serialize;

use super::request::{API_VERSION, KIND};
use super::verdict::Verdict;
use crate::diagnostic::Diagnostic;
use crate::diagnostic::words::{count, printable};

// In characters. Past these the API server may cut a warning short, and silently drops the rest.
const LONGEST_WARNING: usize = 256;
const ALL_WARNINGS: usize = 4096;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Review<'a> {
    api_version: &'a str,
    kind: &'a str,
    response: Response<'a>,
}

#[derive(Serialize)]
struct Response<'a> {
    uid: &'a str,
    allowed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<Status>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
}

#[derive(Serialize)]
struct Status {
    code: u16,
    reason: &'static str,
    message: String,
}

pub(super) fn write(uid: &str, verdict: &Verdict) -> String {
    let allowed = verdict.denials.is_empty();
    let status = (!allowed).then(|| Status { code: 403, reason: "Forbidden", message: denial(&verdict.denials) });
    let response = Response { uid, allowed, status, warnings: warning_lines(&verdict.warnings) };
    serde_json::to_string(&Review { api_version: API_VERSION, kind: KIND, response })
        .expect("structs of strings and numbers always serialise")
}

/// kubectl prints this after `admission webhook "…" denied the request: `.
fn denial(errors: &[Diagnostic]) -> String {
    let subject = match errors.iter().find_map(|error| error.object.as_ref()) {
        Some(object) if object.name.is_empty() => format!("This {}", object.kind),
        Some(object) => format!("{} \"{}\"", object.kind, object.name),
        None => "The object".to_owned(),
    };
    let mut text = format!("{} has {}", printable(&subject), count(errors.len() as u64, "error"));
    for error in errors {
        let _ = write!(text, "\n\nerror[{}]: {}", printable(&error.rule), printable(&error.message));
        for (label, detail) in [("at", &error.path), ("help", &error.help)] {
            if !detail.is_empty() {
                let _ = write!(text, "\n  {label}: {}", printable(detail));
            }
        }
    }
    text
}

/// As many as the API server passes on, and then a line that counts the others.
fn warning_lines(findings: &[Diagnostic]) -> Vec<String> {
    let mut lines = Vec::new();
    let mut room = ALL_WARNINGS - LONGEST_WARNING;
    for finding in findings {
        let line = warning_line(finding);
        let Some(left) = room.checked_sub(line.chars().count()) else {
            let others = count((findings.len() - lines.len()) as u64, "more warning");
            lines.push(format!("willrun has {others}; `willrun check` lists them all"));
            break;
        };
        room = left;
        lines.push(line);
    }
    lines
}

/// The rule and message always; the path and then the help where there is room for them whole.
fn warning_line(finding: &Diagnostic) -> String {
    let mut line = format!("{}: {}", printable(&finding.rule), printable(&finding.message));
    if line.chars().count() > LONGEST_WARNING {
        return line.chars().take(LONGEST_WARNING - 1).chain(['…']).collect();
    }
    for (before, detail, after) in [(" (at ", &finding.path, ")"), (". ", &finding.help, "")] {
        let part = [before, &printable(detail), after].concat();
        if !detail.is_empty() && line.chars().chain(part.chars()).count() <= LONGEST_WARNING {
            line += &part;
        }
    }
    line
}
