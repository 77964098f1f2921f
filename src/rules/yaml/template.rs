use crate::diagnostic::Span;
use crate::document::Path;
use crate::rules::{FileFault, Reporter};

rule! {
    /// The file is a Helm or Jinja template or a Kustomize patch, so it was not checked.
    ///
    /// A file counts as a template when it has `{{` and lies in a `templates/` folder, or when control blocks keep
    /// it from being read as YAML. Check what it renders: `helm template . | willrun check -`. In a folder, any
    /// template but Helm's is checked as far as it can be read, and a file counts as a patch when a
    /// `kustomization.yaml` there lists it as one.
    ///
    /// ```yaml fails
    /// {{- if .Values.createNamespace }}
    /// apiVersion: v1
    /// kind: Namespace
    /// metadata:
    ///   name: {{ .Release.Namespace }}
    /// {{- end }}
    /// ```
    /// ```yaml passes
    /// apiVersion: v1
    /// kind: Namespace
    /// metadata:
    ///   name: ml
    /// ```
    id: "yaml/template",
    severity: Info,
    gate: ApiServer,
    follows: "the template syntax of Helm 3 and Jinja",
    checks: [File(check)],
    shows_in_editors: false,
}

fn check(fault: &FileFault, report: &mut Reporter) {
    let (span, what, renderer) = match *fault {
        FileFault::Template(span) => (span, "template", "helm template"),
        FileFault::Patch => (Span::default(), "Kustomize patch", "kustomize build"),
        _ => return,
    };
    report
        .at_span(span, Path::default(), format!("This file is a {what}, so it was not checked"))
        .help(format!("Pipe in the rendered text, as in `{renderer} . | willrun check -`"));
}
