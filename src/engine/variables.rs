//! Checks a file with the config's `variables` filled in, and puts the findings on the user's own lines.

use crate::diagnostic::{Fix, LineIndex, Range, Report};
use crate::document::template::Filled;

/// Moves a report on `filled.text` to `original`, from which that was made.
pub(crate) fn lead_back(report: &mut Report, filled: &Filled, original: &str) {
    if report.diagnostics.is_empty() && report.passed_over.is_empty() {
        return;
    }
    let (in_filled, in_original) = (LineIndex::new(&filled.text), LineIndex::new(original));
    let move_back = |range: &mut Range| *range = in_original.range(filled.original(in_filled.span(*range)));
    for finding in &mut report.diagnostics {
        let keeps_placeholders = |fix: &Fix| fix.edits.iter().all(|it| !filled.touches_value(in_filled.span(it.range)));
        finding.fixes.retain(keeps_placeholders);
        finding.fixes.iter_mut().flat_map(|fix| &mut fix.edits).for_each(|edit| move_back(&mut edit.range));
        finding.related.iter_mut().for_each(|related| move_back(&mut related.range));
        move_back(&mut finding.range);
    }
    for line in report.passed_over.iter_mut().filter_map(|passed| passed.line.as_mut()) {
        *line = in_original.position(filled.original(in_filled.line(*line)).start()).line;
    }
}
