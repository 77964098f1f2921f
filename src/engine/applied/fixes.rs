//! Fixes for findings in renders. They are made in the values, the patch or the template.

use super::{Unit, Units};
use crate::diagnostic::{Fix, LineIndex, Span, TextEdit};
use crate::engine::fix::fix_once;
use crate::engine::{CheckOptions, Engine, Fixed, Fixes};
use crate::project::applied::{Origin, Wanted, map};
use crate::project::{Applied, RuleFilter};

impl Engine {
    /// For each of the project's files, what it becomes if there is anything to fix.
    #[doc(hidden)]
    pub fn fix_applied(
        &self,
        applied: &Applied<'_>,
        options: &CheckOptions<'_>,
        which: Fixes,
        rules: &RuleFilter,
    ) -> Vec<Option<Fixed>> {
        let units = Units::prepare(self, applied, options);
        let mut fixed: Vec<_> = applied.tree.given.iter().map(|_| None).collect();
        let alone = map(applied.tree.tools, &units.units, 1, |index, unit| match *unit {
            Unit::File(position, None) => {
                Some((position, self.fix_selected(&units.sources[index], index, &units.batch, which, rules)?))
            }
            _ => None,
        });
        alone.into_iter().flatten().for_each(|(position, outcome)| fixed[position] = Some(outcome));
        if applied.is_plain() {
            return fixed;
        }
        let mut report = self.check_units(applied, &units);
        rules.apply(&mut report);
        for of_file in report.diagnostics.chunk_by(|a, b| a.file == b.file) {
            if let Some(position) = applied.tree.given.iter().position(|(_, file)| file.name == of_file[0].file)
                && fixed[position].is_none()
                && applied.tree.is_kept(position)
            {
                fixed[position] = fix_once(&applied.tree.given[position].1.bytes, of_file, which);
            }
        }
        fixed
    }
}

/// The same fix at the origin, if it replaces one word and that word is surely copied from there.
///
/// A fix that only adds quotes shows that the value is right and a template prints it wrongly. The finding then moves to
/// the template.
pub(super) fn carried_over(
    fix: &Fix,
    lines: &LineIndex<'_>,
    render: &str,
    wanted: &Wanted<'_>,
    origin: &mut Origin,
) -> Option<Fix> {
    let [edit] = &fix.edits[..] else { return None };
    let (edited, whole) =
        (lines.span(edit.range), if wanted.is_key { wanted.value.key_span } else { wanted.value.span });
    if edited.start() < whole.start() || whole.end() < edited.end() || !(wanted.is_key || wanted.is_value()) {
        return None;
    }
    let old = whole.of(render);
    let around =
        [Span::new(whole.start(), edited.start()), Span::new(edited.end(), whole.end())].map(|it| it.of(render));
    let new = format!("{}{}{}", around[0], edit.text, around[1]);
    if bare(old) == bare(&new) && origin.is_a_value && !origin.keeps_type {
        origin.move_to_template();
        return None;
    }
    let written = origin.place.span.of(origin.place.input.text());
    if !origin.place.is_exact || bare(written) != bare(old) || new.contains('\n') || written.contains('\n') {
        return None;
    }
    // A plain word keeps the quotes that its author gave it.
    let is_plain_word =
        new.contains(char::is_alphabetic) && new.chars().all(|c| c.is_ascii_alphanumeric() || "-_./".contains(c));
    let text = if is_plain_word && bare(old) != new { written.replacen(bare(old), &new, 1) } else { new };
    let edits = vec![TextEdit { range: origin.place.input.range(origin.place.span), text }];
    Some(Fix { edits, ..fix.clone() })
}

fn bare(scalar: &str) -> &str {
    scalar.trim_matches(['"', '\''])
}
