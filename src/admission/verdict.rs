//! Decides which of an object's findings deny the request, and which only warn.

use std::collections::BTreeMap;

use super::request::Request;
use crate::diagnostic::{Diagnostic, Severity};
use crate::engine::{Batch, Engine, Source};

#[derive(Default)]
pub(super) struct Verdict {
    /// The request is allowed if there are none.
    pub denials: Vec<Diagnostic>,
    /// The errors that do not deny come first.
    pub warnings: Vec<Diagnostic>,
}

impl Verdict {
    pub fn reach(engine: &Engine, request: &Request<'_>) -> Self {
        let Some(change) = &request.change else { return Self::default() };
        // Not `check`, which would add the findings in the cluster's own files: those are not the submitter's doing.
        let judge = |object: &str| {
            Self::of_findings(engine.check_file(&Source::new("", object), 0, &Batch::default()).diagnostics)
        };

        let mut verdict = judge(change.new);
        if let Some(old) = change.old.filter(|_| !verdict.denials.is_empty()) {
            verdict.excuse(judge(old).denials);
        }
        verdict
    }

    fn of_findings(findings: Vec<Diagnostic>) -> Self {
        let mut verdict = Self::default();
        let mut lesser = Vec::new();
        for finding in findings {
            let family = finding.rule.split('/').next();
            match (finding.severity, family) {
                // The API server has accepted the object by its own schema, which may be newer than our tables.
                (Severity::Info, _) | (Severity::Error, Some("schema")) => {}
                // It has read the object too. This only says that the object is past our limits, and went unchecked.
                (Severity::Error, Some("yaml")) => verdict.warnings.push(finding),
                (Severity::Error, _) => verdict.denials.push(finding),
                (Severity::Warning, _) => lesser.push(finding),
            }
        }
        verdict.warnings.append(&mut lesser);
        verdict
    }

    /// Turns into warnings the errors that the stored object already had, so that it can still be edited.
    ///
    /// A message gives the values that clash, so it differs when they do. Each old error excuses one new one: that
    /// at the same path if there is one, and otherwise any other, since an item can move within its list.
    fn excuse(&mut self, mut old_errors: Vec<Diagnostic>) {
        let mut excused = take_matches(&mut self.denials, &mut old_errors, |error| &error.path);
        excused.append(&mut take_matches(&mut self.denials, &mut old_errors, |_| ""));
        excused.append(&mut self.warnings);
        self.warnings = excused;
    }
}

/// Pairs off the errors that agree in rule, message and `place`. Removes both of each pair, and returns the new ones.
fn take_matches(
    new: &mut Vec<Diagnostic>,
    old: &mut Vec<Diagnostic>,
    place: fn(&Diagnostic) -> &str,
) -> Vec<Diagnostic> {
    let identity = |error: &Diagnostic| [&error.rule, &error.message, place(error)].join("\n");
    let mut unpaired: BTreeMap<String, Vec<Diagnostic>> = BTreeMap::new();
    for error in old.drain(..) {
        unpaired.entry(identity(&error)).or_default().push(error);
    }
    let paired = new.extract_if(.., |error| unpaired.get_mut(&identity(error)).and_then(Vec::pop).is_some()).collect();
    old.extend(unpaired.into_values().flatten());
    paired
}
