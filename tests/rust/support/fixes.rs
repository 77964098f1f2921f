//! What must hold of every fix, whichever rule offers it.

use willrun::diagnostic::{Edit, Fix, LineIndex};
use willrun::document::edit;
use willrun::engine::{Batch, Fixes};
use willrun::{CheckOptions, Diagnostic, Engine, Severity, Source};

fn findings(engine: &Engine, text: &str) -> Vec<Diagnostic> {
    engine.check(&[Source::new("job.yaml", text)], &CheckOptions::default()).diagnostics
}

pub fn apply(text: &str, fix: &Fix) -> String {
    let lines = LineIndex::new(text);
    let edits: Vec<_> = fix.edits.iter().map(|e| Edit { span: lines.span(e.range), text: e.text.clone() }).collect();
    edit::apply(text, &edits).unwrap_or_else(|| panic!("the edits of `{}` overlap", fix.title))
}

/// Each fix leaves readable text, removes its finding and adds no error; and applying all comes to an end.
#[track_caller]
pub fn assert_valid(engine: &Engine, text: &str, before: &[Diagnostic]) {
    let offers =
        || before.iter().filter(|d| d.file == "job.yaml").flat_map(|d| d.fixes.iter().map(move |fix| (d, fix)));
    if offers().next().is_none() {
        return;
    }
    for (finding, fix) in offers().take(8) {
        let fixed = apply(text, fix);
        let after = findings(engine, &fixed);
        let account =
            || format!("{}, `{}`, leaves {:#?} in:\n{fixed:.3000}", finding.rule, fix.title, messages(&after));
        let is_same =
            |d: &&Diagnostic| (&d.rule, &d.path, &d.message) == (&finding.rule, &finding.path, &finding.message);
        assert!(
            after.iter().filter(is_same).count() < before.iter().filter(is_same).count(),
            "not removed: {}",
            account()
        );
        assert!(
            !after.iter().any(|d| d.rule.starts_with("yaml/") && !before.iter().any(|b| b.rule == d.rule)),
            "{}",
            account()
        );
        // Only the schema judges an unreadable value, so fixing its spelling may uncover a fault that it had all along.
        let respells = matches!(&*finding.rule, "schema/wrong-type" | "schema/quantity");
        let is_counted =
            |d: &&Diagnostic| d.severity == Severity::Error && (!respells || d.rule.starts_with("schema/"));
        let errors = |found: &[Diagnostic]| found.iter().filter(is_counted).count();
        assert!(
            errors(&after) + usize::from(finding.severity == Severity::Error) <= errors(before),
            "a new error: {}",
            account()
        );
    }
    let fix_all = |bytes: &[u8]| {
        let sources = [Source::new("job.yaml", bytes)];
        engine.fix(&sources[0], 0, &Batch::new(&sources, &CheckOptions::default()), Fixes::All)
    };
    if before.len() <= 50 {
        let settled = fix_all(text.as_bytes()).unwrap_or_else(|| panic!("nothing was applied in:\n{text}"));
        assert!(fix_all(&settled.bytes).is_none(), "the fixes never settle in:\n{text}");
    }
}

fn messages(found: &[Diagnostic]) -> Vec<String> {
    found.iter().take(10).map(|d| format!("{}: {}", d.rule, d.message)).collect()
}
