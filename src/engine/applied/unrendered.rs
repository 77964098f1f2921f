//! What can be said of an object while something that could change it is unknown.

use std::path::PathBuf;

use crate::diagnostic::{Diagnostic, LineIndex, Report};
use crate::document::Type;
use crate::engine::Source;
use crate::project::applied::{Input, Standing, Wanted};
use crate::rules;

/// Whether a finding is about one key or value as it is written, whatever else the object holds.
pub(super) fn is_about_one_word(finding: &Diagnostic, wanted: &Wanted<'_>) -> bool {
    let rule = rules::of(finding);
    // One about a missing field stands at the key of the map that lacks it, and has a longer path.
    let is_own_key = || wanted.is_key && finding.path.trim_end_matches(']').ends_with(&wanted.value.key);
    rule.checks_files()
        || (rule.judges_single_words() && ((wanted.is_value() && !wanted.value.is_blank()) || is_own_key()))
}

/// For a file that a kustomization lists, which was not rendered.
pub(super) fn keep_what_holds(report: &mut Report, source: &Source<'_>, standing: Standing) {
    if report.diagnostics.is_empty() {
        return;
    }
    let input = Input::new(PathBuf::new(), String::new(), source.bytes.into());
    let lines = LineIndex::new(input.text());
    report.diagnostics.retain(|finding| {
        let wanted = Wanted::at(&input, lines.span(finding.range));
        // Kustomize reads `on` and `no` as strings, and writes them in quotes.
        let is_respelled =
            wanted.value.value_type == Type::Bool && !["true", "false"].contains(&&*wanted.value.text.to_lowercase());
        !is_respelled && (standing == Standing::Listed || is_about_one_word(finding, &wanted))
    });
    report.recount();
}
