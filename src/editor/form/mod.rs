//! A job as form fields, whatever its kind. The form and the text are two views of one thing: `read` gives the
//! fields that a text has, and `change` the edits to the text that give a field a new value.

mod change;
mod model;
mod own_fields;
mod spots;
mod view;

use std::fmt;

pub use model::{Change, Field, FieldId, FieldKind, Form, JobForm, LabelForm, RoleForm};

use crate::diagnostic::{Diagnostic, LineIndex, Severity, TextEdit};
use crate::document;
use crate::document::edit::Refusal;
use crate::order::Order;
use crate::{CheckOptions, Engine, Source};
use spots::Job;

/// Why a change cannot be made. It prints as a sentence for the user.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ChangeError {
    Unreadable,
    NoSuchField,
    Refused(Refusal),
}

/// Checks `source`, and gives its job number `wanted` as a form: the last one, if it has fewer.
pub fn read(engine: &Engine, source: Source<'_>, wanted: usize) -> Form {
    let mut form = Form { report: engine.check(&[source], &CheckOptions::default()), ..Form::default() };
    let is_unreadable = |finding: &Diagnostic| {
        let is_about_text = finding.rule.starts_with("yaml/") && finding.object.is_none();
        is_about_text && finding.severity == Severity::Error && finding.file == source.name
    };
    let cause = form.report.diagnostics.iter().position(is_unreadable);
    let text = document::decode(source.bytes).map(|text| text.content).unwrap_or_default();
    // The jobs around a broken document would change their numbers with every keystroke.
    if cause.is_none() || !is_broken(&text) {
        let lines = LineIndex::new(&text);
        engine.each_job(&text, &mut |object, workload| {
            if form.jobs.len() == wanted {
                let findings = view::Findings::of(object, source.name, &form.report, &lines);
                form.job = Some(view::describe(&Job::new(&text, object, workload), wanted, findings));
            }
            form.jobs.push(object.id());
        });
    }
    match form.jobs.len().checked_sub(1) {
        Some(last) if last < wanted => read(engine, source, last),
        Some(_) => form,
        None => Form { waits_for: cause, ..form },
    }
}

/// The edits that make `change`, in order. They do not overlap, and all count in the text as it is now.
pub fn change(engine: &Engine, source: Source<'_>, change: &Change) -> Result<Vec<TextEdit>, ChangeError> {
    let text = document::decode(source.bytes).map_err(|_| ChangeError::Unreadable)?.content;
    if is_broken(&text) {
        return Err(ChangeError::Unreadable);
    }
    let (mut index, mut edits) = (0, Err(ChangeError::NoSuchField));
    engine.each_job(&text, &mut |object, workload| {
        if index == change.job {
            edits = change::edits(&Job::new(&text, object, workload), change);
        }
        index += 1;
    });
    let (mut edits, lines) = (edits?, LineIndex::new(&text));
    edits.order_by_key(|edit| edit.span);
    Ok(edits.into_iter().map(|edit| TextEdit { range: lines.range(edit.span), text: edit.text }).collect())
}

fn is_broken(text: &str) -> bool {
    let mut is_broken = false;
    document::read(text, |document| is_broken |= document.root.is_none());
    is_broken
}

impl From<Refusal> for ChangeError {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

impl fmt::Display for ChangeError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unreadable => out.write_str("The text cannot be read, so mend that first"),
            Self::NoSuchField => out.write_str("The text has no such job, role or label"),
            Self::Refused(refusal) => refusal.fmt(out),
        }
    }
}

impl std::error::Error for ChangeError {}
