use crate::document::Path;
use crate::rules::{FileFault, Reporter};

rule! {
    /// The file is a Helm or Jinja template, so it was not checked.
    ///
    /// A file counts as a template when it has `{{` and lies in a `templates/` folder, or when control blocks keep
    /// it from being read as YAML. Check what it renders: `helm template . | willrun check -`.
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
    follows: "the template syntax of Helm 3 and Jinja",
    checks: [File(check)],
}

fn check(fault: &FileFault, report: &mut Reporter) {
    if let FileFault::Template(span) = *fault {
        report
            .at_span(span, Path::default(), "This file is a template, so it was not checked")
            .help("Pipe in the rendered text, as in `helm template . | willrun check -`");
    }
}
