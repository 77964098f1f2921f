use super::wording::refusal;
use crate::document::{self, Document, FaultKind, Lookup, Syntax};
use crate::kube::Kind;
use crate::rules::{Context, Reporter};
use crate::workload::ray::{KINDS, RayJob};

rule! {
    /// `runtimeEnvYAML` or `serveConfigV2` does not hold a YAML map.
    ///
    /// To the API server they are plain strings, so a typo inside shows only when KubeRay reads them.
    ///
    /// ```yaml fails RayJob
    /// runtimeEnvYAML: "pip: [torch"
    /// ```
    /// ```yaml passes RayJob
    /// runtimeEnvYAML: "pip: [torch]"
    /// ```
    id: "ray/embedded-yaml",
    severity: Error,
    gate: Operator,
    follows: "KubeRay 1.7",
    checks: [Kinds(KINDS, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let (field, outcome, first_key) = match RayJob::of(cx.object) {
        Some(job) => (job.get("runtimeEnvYAML"), refusal(cx), "pip"),
        None if cx.object.is(Kind::RayService) => {
            (cx.object.spec().get("serveConfigV2"), "no application is deployed", "applications")
        }
        None => return,
    };
    let Some((field, text)) = field.zip(field.str()) else { return };
    // KubeRay reads the first document alone.
    let mut verdict = None;
    document::read(text, |document| {
        verdict.get_or_insert_with(|| problem(&document, text));
    });
    if let Some(problem) = verdict.flatten() {
        report
            .at_key(field, format!("`{}` {problem}, so {outcome}", field.key()))
            .help(format!("Write a YAML map under `{}: |`, with keys such as `{first_key}`", field.key()));
    }
}

fn problem(document: &Document, text: &str) -> Option<String> {
    if let Some(root) = document.root {
        return (!root.is_map()).then(|| format!("holds {}, not a map", root.value_type().noun()));
    }
    // What follows a `---` on its line troubles only kubectl.
    let is_syntax = |kind: &FaultKind| matches!(kind, FaultKind::Syntax(syntax) if *syntax != Syntax::BadSeparator);
    let fault = document.faults.iter().find(|fault| is_syntax(&fault.kind))?;
    let line = 1 + text.trim_end().bytes().take(fault.span.start()).filter(|&byte| byte == b'\n').count();
    Some(format!("is not valid YAML at its line {line}"))
}
