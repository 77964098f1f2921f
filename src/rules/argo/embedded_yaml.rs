use super::{KINDS, has_tag};
use crate::document::Lookup;
use crate::rules::{Context, Reporter};
use crate::workload::argo::Spec;

rule! {
    /// A `podSpecPatch` or a resource's `manifest` is not valid YAML.
    ///
    /// To the API server they are plain strings, so a typo inside shows only when Argo reads them. A text with a
    /// `{{variable}}` is left alone if it cannot be read, since the value may complete it.
    ///
    /// ```yaml fails Workflow
    /// podSpecPatch: '{"hostIPC": true'
    /// ```
    /// ```yaml passes Workflow
    /// podSpecPatch: '{"hostIPC": true}'
    /// ```
    id: "argo/embedded-yaml",
    severity: Error,
    gate: Operator,
    follows: "Argo Workflows 4.1",
    checks: [Kinds(KINDS, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let Some(spec) = Spec::of(&cx.object) else { return };
    let holders = spec.all_templates().into_iter().map(|(template, _)| template).chain([spec.node]);
    for text in holders.flat_map(|it| [it.get("podSpecPatch"), it.at(&["resource", "manifest"])]).flatten() {
        if let Some(Err(span)) = (!has_tag(text)).then(|| cx.facts.arena.read_embedded(text, &[])) {
            report
                .at_span(span, text.path(), format!("`{}` is not valid YAML or JSON, so the step fails", text.key()))
                .help("Correct the syntax inside the string");
        }
    }
    if cx.workload.is_some_and(|workload| workload.groups.iter().any(|group| group.is_partial)) {
        report.unchecked("a podSpecPatch whose fields are known only when the step runs");
    }
}
