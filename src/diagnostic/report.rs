//! The findings as every host sees them. These types are the JSON contract.

use serde::{Deserialize, Serialize};

use super::words::printable;
use super::{NotChecked, Passed, PassedOver, Range};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Something could not be checked.
    Info,
    /// It runs, but probably not as meant, or we cannot be sure.
    Warning,
    /// It will be refused, crash or never be placed, or it breaks the site's policy.
    Error,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Info => "info",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

/// The steps that a job must pass before it runs, in their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub enum GateId {
    /// The API server reads it.
    ApiServer,
    /// The operator, or the program that the file is for, accepts it.
    Operator,
    /// Its pods can be created.
    Pods,
    /// Its pods can be placed.
    Placement,
    /// It starts as meant.
    Start,
    /// It keeps the site's own rules.
    Site,
}

/// The outcome of a check.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Report {
    /// In the order of the files, then of the lines.
    pub diagnostics: Vec<Diagnostic>,
    pub summary: Summary,
    /// The files and objects that are not ours to judge.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(target_arch = "wasm32", tsify(optional))]
    pub passed_over: Vec<PassedOver>,
    /// What should have been checked and could not be. The summary's `unchecked` has a line for each, too.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(target_arch = "wasm32", tsify(optional))]
    pub not_checked: Vec<NotChecked>,
    /// The summary's `unchecked`, each note after the id of a rule that gave it.
    #[serde(skip)]
    pub unchecked_by_rule: Vec<(&'static str, &'static str)>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Summary {
    pub files: usize,
    /// Every object that was read, the skipped ones too.
    pub objects: usize,
    /// Objects of a kind that willrun does not check.
    pub skipped: usize,
    pub errors: usize,
    pub warnings: usize,
    pub infos: usize,
    /// The checks that could not be made, each with the reason.
    pub unchecked: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Diagnostic {
    pub rule: String,
    pub severity: Severity,
    /// Where it stops the job.
    pub gate: GateId,
    /// The values that clash, and what will happen.
    pub message: String,
    /// How to fix it.
    pub help: String,
    pub file: String,
    /// The template that Helm rendered this document from, as its `# Source:` comment says.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(target_arch = "wasm32", tsify(optional))]
    pub source: Option<String>,
    /// Absent when the fault is not inside a readable object.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(target_arch = "wasm32", tsify(optional))]
    pub object: Option<ObjectId>,
    /// From the object's root, as in `spec.containers[0].resources.limits[nvidia.com/gpu]`.
    pub path: String,
    pub range: Range,
    /// Other places in the same file that bear on the finding.
    pub related: Vec<Related>,
    /// Places in other files that bear on the finding.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(target_arch = "wasm32", tsify(optional))]
    pub elsewhere: Vec<Elsewhere>,
    /// The releases or overlays that it concerns, such as "charts/train with values-prod.yaml".
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(target_arch = "wasm32", tsify(optional))]
    pub renders: Vec<String>,
    pub fixes: Vec<Fix>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct ObjectId {
    pub kind: String,
    pub name: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(target_arch = "wasm32", tsify(optional))]
    pub namespace: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Related {
    pub message: String,
    pub range: Range,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Elsewhere {
    pub file: String,
    pub range: Range,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Fix {
    pub title: String,
    /// A safe fix keeps the evident meaning of the text.
    pub safe: bool,
    pub edits: Vec<TextEdit>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct TextEdit {
    pub range: Range,
    pub text: String,
}

impl Report {
    pub(crate) fn add(&mut self, diagnostic: Diagnostic) {
        *match diagnostic.severity {
            Severity::Error => &mut self.summary.errors,
            Severity::Warning => &mut self.summary.warnings,
            Severity::Info => &mut self.summary.infos,
        } += 1;
        self.diagnostics.push(diagnostic);
    }

    pub(crate) fn note_unchecked(&mut self, rule: &'static str, note: &'static str) {
        if !self.unchecked_by_rule.contains(&(rule, note)) {
            self.unchecked_by_rule.push((rule, note));
        }
        self.summarize_unchecked(note);
    }

    fn summarize_unchecked(&mut self, note: &str) {
        if let Err(at) = self.summary.unchecked.binary_search_by(|known| known.as_str().cmp(note)) {
            self.summary.unchecked.insert(at, note.to_owned());
        }
    }

    /// Records a file, or with `line` a part of one, that is not ours to judge. `reason` is a clause with no full stop,
    /// such as "no kustomization lists this patch".
    #[doc(hidden)]
    pub fn pass_over(&mut self, what: Passed, file: &str, line: Option<usize>, reason: &str) {
        self.passed_over.push(PassedOver { what, file: file.to_owned(), line, reason: printable(reason).into_owned() });
    }

    /// Records what could not be checked. `reason` is a clause with no full stop, such as "helm is not installed". The
    /// summary says a reason once for all its files, so it should not name the file again.
    #[doc(hidden)]
    pub fn could_not_check(&mut self, file: &str, line: Option<usize>, reason: &str) {
        self.add_not_checked(NotChecked { file: file.to_owned(), line, reason: printable(reason).into_owned() });
    }

    fn add_not_checked(&mut self, thing: NotChecked) {
        let notes = self.summary.unchecked.len();
        self.summarize_unchecked(&thing.note());
        if self.summary.unchecked.len() > notes {
            self.not_checked.push(thing);
        }
    }

    /// Brings the summary in line with the lists, after something was taken out of them.
    #[doc(hidden)]
    pub fn recount(&mut self) {
        let count = |severity| self.diagnostics.iter().filter(|finding| finding.severity == severity).count();
        [self.summary.errors, self.summary.warnings, self.summary.infos] =
            [Severity::Error, Severity::Warning, Severity::Info].map(count);
        self.summary.unchecked.clear();
        std::mem::take(&mut self.unchecked_by_rule)
            .into_iter()
            .for_each(|(rule, note)| self.note_unchecked(rule, note));
        std::mem::take(&mut self.not_checked).into_iter().for_each(|thing| self.add_not_checked(thing));
    }

    /// Appends the report of later files.
    pub fn absorb(&mut self, later: Report) {
        self.summary.files += later.summary.files;
        self.summary.objects += later.summary.objects;
        self.summary.skipped += later.summary.skipped;
        later.unchecked_by_rule.iter().for_each(|&(rule, note)| self.note_unchecked(rule, note));
        self.passed_over.extend(later.passed_over);
        later.not_checked.into_iter().for_each(|thing| self.add_not_checked(thing));
        later.diagnostics.into_iter().for_each(|diagnostic| self.add(diagnostic));
    }
}
