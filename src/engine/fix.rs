//! Applies the fixes that findings carry, until none is left.

use std::collections::BTreeMap;

use super::{Batch, Engine, Source};
use crate::diagnostic::{Diagnostic, Edit, Fix, LineIndex, Span};
use crate::document::{self, Text};
use crate::project::RuleFilter;

/// Fixes that touch the same text take a round each, and a fixed value can show the next fault.
const MOST_ROUNDS: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fixes {
    /// Only those that keep the evident meaning.
    Safe,
    All,
}

pub struct Fixed {
    /// In the file's own encoding. Every byte outside the edits is as it was.
    pub bytes: Vec<u8>,
    pub applied: usize,
}

impl Engine {
    /// `None` if there is nothing to fix. `index` is the file's position in `batch`.
    pub fn fix(&self, source: &Source<'_>, index: usize, batch: &Batch<'_>, which: Fixes) -> Option<Fixed> {
        self.fix_selected(source, index, batch, which, &RuleFilter::default())
    }

    /// As `fix`, for the findings of the selected rules alone.
    #[doc(hidden)]
    pub fn fix_selected(
        &self,
        source: &Source<'_>,
        index: usize,
        batch: &Batch<'_>,
        which: Fixes,
        rules: &RuleFilter,
    ) -> Option<Fixed> {
        let mut report = self.check_file(source, index, batch);
        let mut fixed: Option<Fixed> = None;
        for _ in 0..MOST_ROUNDS {
            let (bytes, applied) = fixed.as_ref().map_or((source.bytes, 0), |fixed| (&fixed.bytes, fixed.applied));
            let text = document::decode(bytes).ok()?;
            rules.apply(&mut report);
            let (edits, count) = choose(&report.diagnostics, &text, which);
            let Some(edited) = text.rewrite(bytes, &edits).filter(|edited| edited != bytes) else { break };
            if reading_faults(&edited) > reading_faults(bytes) {
                break;
            }
            let next = self.check_file(&Source { bytes: &edited, ..*source }, index, batch);
            (report, fixed) = (next, Some(Fixed { bytes: edited, applied: applied + count }));
        }
        fixed
    }
}

/// A fix that broke the text or repeated a key would lose something, so its round is not kept.
fn reading_faults(bytes: &[u8]) -> usize {
    let Ok(text) = document::decode(bytes) else { return usize::MAX };
    let mut faults = 0;
    document::read(&text.content, |document| faults += document.faults.len());
    faults
}

/// The edits of one fix for each finding, in order, but for those that touch an earlier one's. Also their number.
fn choose(findings: &[Diagnostic], text: &Text<'_>, which: Fixes) -> (Vec<Edit>, usize) {
    let lines = LineIndex::new(&text.content);
    let (mut chosen, mut count) = (BTreeMap::<Span, String>::new(), 0);
    for finding in findings {
        let safe = finding.fixes.iter().find(|fix| fix.safe);
        let fix = match which {
            Fixes::Safe => safe,
            Fixes::All => safe.or(finding.fixes.first()),
        };
        let Some(fix) = fix else { continue };
        let edits = as_edits(fix, &lines);
        let touches = |edit: &Edit| {
            let before_its_end = chosen.range(..Span::new(edit.span.end() + 1, 0)).next_back();
            before_its_end.is_some_and(|(taken, _)| taken.end() >= edit.span.start())
        };
        if !edits.iter().any(touches) {
            count += 1;
            edits.into_iter().for_each(|edit| chosen.entry(edit.span).or_default().push_str(&edit.text));
        }
    }
    (chosen.into_iter().map(|(span, text)| Edit { span, text }).collect(), count)
}

fn as_edits(fix: &Fix, lines: &LineIndex<'_>) -> Vec<Edit> {
    fix.edits.iter().map(|edit| Edit { span: lines.span(edit.range), text: edit.text.clone() }).collect()
}
