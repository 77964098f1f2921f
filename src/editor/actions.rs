//! Quick fixes, ignore comments, and all safe fixes at once.

use serde::Serialize;

use super::{alone, diagnose, discovered, outline};
use crate::diagnostic::words::count;
use crate::diagnostic::{Edit, Fix, LineIndex, Range, Span, TextEdit};
use crate::document::edit;
use crate::engine::Fixes;
use crate::{Diagnostic, Engine, Source};

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Action {
    pub title: String,
    pub kind: ActionKind,
    /// It keeps the evident meaning of the text, and so is the one to prefer.
    pub safe: bool,
    /// That of the finding which it answers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(target_arch = "wasm32", tsify(optional))]
    pub rule: Option<String>,
    pub edits: Vec<TextEdit>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub enum ActionKind {
    Fix,
    Ignore,
    FixAll,
}

/// Each place for a comment is tried by checking the text again, and a selection may hold any number of findings.
const MOST_IGNORES: usize = 5;
const MOST_PLACES: usize = 3;

/// The fixes of the findings that touch `range`, then their ignore comments, then the one for the whole file.
pub fn actions(engine: &Engine, source: Source<'_>, range: Range) -> Vec<Action> {
    let Some(text) = super::text_of(source) else { return Vec::new() };
    let file = File { engine, source, text: &text, lines: LineIndex::new(&text), findings: diagnose(engine, source) };
    let touched = file.findings.iter().filter(|it| it.range.start <= range.end && range.start <= it.range.end);
    let mut actions = Vec::new();
    for finding in touched.clone() {
        for Fix { title, safe, edits } in finding.fixes.iter().cloned() {
            actions.push(Action { title, kind: ActionKind::Fix, safe, rule: Some(finding.rule.clone()), edits });
        }
    }
    for action in touched.take(MOST_IGNORES).filter_map(|finding| file.ignore(finding)) {
        if !actions.contains(&action) {
            actions.push(action);
        }
    }
    actions.extend(file.fix_all());
    actions
}

struct File<'f> {
    engine: &'f Engine,
    source: Source<'f>,
    text: &'f str,
    lines: LineIndex<'f>,
    findings: Vec<Diagnostic>,
}

impl File<'_> {
    /// A comment above the finding's line, or above a line around it if that one lies inside a long string.
    fn ignore(&self, finding: &Diagnostic) -> Option<Action> {
        let document = outline::document_around(self.text, self.lines.offset(finding.range.start));
        if self.source.name.ends_with(".json") || outline::is_json(document.of(self.text)) {
            return None;
        }
        let newline = if self.text.contains("\r\n") { "\r\n" } else { "\n" };
        let of_rule = |findings: &[Diagnostic]| findings.iter().filter(|other| other.rule == finding.rule).count();
        let edit = self.lines_around(finding.range.start.line).take(MOST_PLACES).find_map(|(start, indent)| {
            let comment =
                format!("{:indent$}# willrun: ignore {}{newline}", "", finding.rule, indent = indent.min(1000));
            let changed = [&self.text[..start], &comment, &self.text[start..]].concat();
            let left = diagnose(self.engine, Source { bytes: changed.as_bytes(), ..self.source });
            let hidden = of_rule(&self.findings).saturating_sub(of_rule(&left));
            let does_just_that = hidden > 0
                && left.len() + hidden == self.findings.len()
                && edit::loses_nothing(self.text, &[Edit { span: Span::new(start, start), text: comment.clone() }]);
            does_just_that.then(|| TextEdit { range: self.lines.range(Span::new(start, start)), text: comment })
        })?;
        let (title, rule) = (format!("Ignore {} here", finding.rule), Some(finding.rule.clone()));
        Some(Action { title, kind: ActionKind::Ignore, safe: false, rule, edits: vec![edit] })
    }

    /// The start and the indentation of a line, then of each earlier one that it is nested under.
    fn lines_around(&self, number: usize) -> impl Iterator<Item = (usize, usize)> {
        let mut least = usize::MAX;
        (1..=number).rev().map(|number| self.lines.line(number)).filter_map(move |line| {
            let indent = line.of(self.text).find(|character| character != ' ').filter(|&indent| indent < least)?;
            least = indent;
            Some((line.start(), indent))
        })
    }

    /// One edit, from the first character that `check --fix` would change to the last.
    fn fix_all(&self) -> Option<Action> {
        self.findings.iter().flat_map(|finding| &finding.fixes).find(|fix| fix.safe)?;
        let source = discovered(Source { bytes: self.text.as_bytes(), ..self.source });
        let fixed = self.engine.fix(&source, 0, &alone(source), Fixes::Safe)?;
        let (old, new) = (self.text, std::str::from_utf8(&fixed.bytes).ok()?);
        // No position lies inside a character or a line end.
        let can_cut = |at: usize| old.is_char_boundary(at) && !old[..at].ends_with('\r');
        let same_start = old.bytes().zip(new.bytes()).take_while(|(a, b)| a == b).count();
        let start = (0..=same_start).rfind(|&at| can_cut(at))?;
        let same_end = old[start..].bytes().rev().zip(new[start..].bytes().rev()).take_while(|(a, b)| a == b).count();
        let kept = (0..=same_end).rfind(|&kept| can_cut(old.len() - kept)).unwrap_or(0);
        let range = self.lines.range(Span::new(start, old.len() - kept));
        Some(Action {
            title: format!("Fix {} in this file", count(fixed.applied as u64, "finding")),
            kind: ActionKind::FixAll,
            safe: true,
            rule: None,
            edits: vec![TextEdit { range, text: new[start..new.len() - kept].to_owned() }],
        })
    }
}
