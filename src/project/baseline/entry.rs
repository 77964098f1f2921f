//! What a finding is known by, when its line has moved.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::diagnostic::words::printable;
use crate::diagnostic::{Diagnostic, Severity};

/// One finding of a baseline. Entries are stored in the order of these fields.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a finding, as `--update-baseline` writes it")]
pub struct KnownFinding {
    /// From the baseline's folder.
    pub file: String,
    /// As in `Job ml/embed`, or the kind alone for what is rendered.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub object: String,
    pub rule: String,
    pub severity: Severity,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub path: String,
    /// The number that the finding points at, or what decided a policy. A message need not say it.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub value: String,
    /// It holds the values that clash, so one that got worse makes another finding.
    pub message: String,
    /// The folder of the chart or overlay that gave it. It tells whether a run could have seen the finding.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub render: String,
}

impl KnownFinding {
    /// `marked` is the text in the finding's range.
    pub fn new(finding: &Diagnostic, file: String, marked: &str) -> Self {
        let object = finding.object.as_ref().map(|object| match &object.namespace {
            // One line of a chart serves many releases, and a template may make up a new name each time.
            _ if !finding.renders.is_empty() => object.kind.clone(),
            Some(namespace) => format!("{} {namespace}/{}", object.kind, object.name),
            None => format!("{} {}", object.kind, object.name),
        });
        Self {
            file,
            object: object.unwrap_or_default(),
            rule: finding.rule.clone(),
            severity: finding.severity,
            path: finding.path.clone(),
            value: deciding_value(&finding.help).or(amount_in(marked)).unwrap_or_default().to_owned(),
            message: without_origin(&finding.message),
            render: String::new(),
        }
    }

    /// What stays the same when a list gains an item above the finding. The severity is left to be compared.
    pub fn identity(&self) -> [String; 6] {
        self.identity_in(&self.object)
    }

    pub(super) fn kind(&self) -> &str {
        self.object.split_once(' ').map_or(&self.object, |(kind, _)| kind)
    }

    pub(super) fn identity_in(&self, object: &str) -> [String; 6] {
        let Self { file, rule, value, path, message, .. } = self;
        [
            file.clone(),
            object.to_owned(),
            rule.clone(),
            without_places(value),
            without_places(path),
            without_places(message),
        ]
    }
}

impl fmt::Display for KnownFinding {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = if self.object.is_empty() { String::new() } else { format!(" in {}", self.object) };
        out.write_str(&printable(&format!("{}: {}{place}: {}", self.file, self.rule, self.message)))
    }
}

/// The message of an expression in CEL is its author's, so the help opens with the value: "Here `workload.gpus` is 16."
fn deciding_value(help: &str) -> Option<&str> {
    Some(help.strip_prefix("Here ")?.split_once(". ")?.0)
}

fn amount_in(marked: &str) -> Option<&str> {
    const LONGEST: usize = 64;
    let text = marked.trim_matches(['"', '\'']);
    let is_number = text.trim_start_matches(['-', '.']).starts_with(|c: char| c.is_ascii_digit());
    (is_number && text.len() <= LONGEST && !text.contains(char::is_whitespace)).then_some(text)
}

/// A message may say which file or release a value comes from. That name counts from the current folder.
fn without_origin(message: &str) -> String {
    let parts =
        message.split_once(" named here, in `").and_then(|(before, rest)| Some((before, rest.split_once("`)")?.1)));
    parts.map_or_else(|| message.to_owned(), |(before, after)| format!("{before} named here){after}"))
}

/// Drops the numbers of `containers[1]` and `line 12`.
fn without_places(text: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(start) = rest.find(|c: char| c.is_ascii_digit()) {
        let after = rest[start..].trim_start_matches(|c: char| c.is_ascii_digit());
        let before = &rest[..start];
        let is_place = (before.ends_with('[') && after.starts_with(']')) || before.ends_with(" line ");
        kept.push_str(if is_place { before } else { &rest[..rest.len() - after.len()] });
        rest = after;
    }
    kept + rest
}
