use crate::diagnostic::words::{closest, quote};
use crate::document::Path;
use crate::policy::RuleSetting;
use crate::rules::{self, FileFault, Reporter};

rule! {
    /// A `# willrun: ignore` comment hides nothing.
    ///
    /// Such a comment covers the line that it stands on, or else the next one, with all that is nested under that
    /// line. Above a document's first line it covers the document. One that is no longer needed would hide the next
    /// real fault. With no cluster given, a comment for a rule that needs cluster facts is not reported.
    ///
    /// ```yaml fails
    /// apiVersion: v1
    /// kind: Namespace
    /// metadata:
    ///   name: ml  # willrun: ignore label/syntax
    /// ```
    /// ```yaml passes
    /// apiVersion: v1
    /// kind: Pod
    /// metadata: {name: probe}
    /// spec:
    ///   containers:
    ///   # willrun: ignore cpu/undetectable, since it only prints a version
    ///   - {name: probe, image: pytorch/pytorch}
    /// ```
    id: "yaml/unused-ignore",
    severity: Warning,
    gate: ApiServer,
    follows: "a convention of willrun's own",
    checks: [File(check)],
}

fn check(fault: &FileFault, report: &mut Reporter) {
    let FileFault::UnusedIgnore(ignore) = fault else { return };
    let exists = rules::behind(ignore.rule).next().is_some()
        || rules::all().any(|rule| RuleSetting::covers(ignore.rule, rule.id));
    let (message, help) = match closest(ignore.rule, rules::all().map(|rule| rule.id)) {
        _ if exists => (format!("There is no {} finding here to ignore", quote(ignore.rule)), "Remove it".to_owned()),
        _ if ignore.rule.is_empty() => {
            ("This comment names no rule, so it hides nothing".to_owned(), "Add the rule's id".to_owned())
        }
        near => (
            format!("There is no rule {}, so this hides nothing", quote(ignore.rule)),
            near.map_or("`willrun rules` lists them".to_owned(), |id| format!("Write `{id}`")),
        ),
    };
    report.at_span(ignore.span, Path::default(), message).help(help);
}
