use crate::diagnostic::Span;
use crate::diagnostic::words::{closest, quote};
use crate::document::{Lookup, Node, Path};
use crate::kube::NotAnObject;
use crate::rules::{FileFault, Reporter};

rule! {
    /// A document has no `apiVersion` or `kind`, or a file has no document.
    ///
    /// kubectl refuses such a file. In a folder, YAML that does not look like Kubernetes at all is passed over
    /// in silence; a file that is named on its own is always reported.
    ///
    /// ```yaml fails
    /// kind: Namespace
    /// metadata: {name: ml}
    /// ```
    /// ```yaml passes
    /// apiVersion: v1
    /// kind: Namespace
    /// metadata: {name: ml}
    /// ```
    id: "yaml/not-an-object",
    severity: Error,
    gate: ApiServer,
    follows: "kubectl 1.34",
    checks: [File(check)],
    in_recipe: InRecipe::Blocks,
}

const HELP: &str = "Start each object with its `apiVersion` and `kind`, such as `batch/v1` and `Job`";

fn check(fault: &FileFault, report: &mut Reporter) {
    match *fault {
        FileFault::NoObject => {
            let message = "The file holds no object, so kubectl refuses it";
            report.at_span(Span::default(), Path::default(), message).help(HELP);
        }
        FileFault::NotAnObject(NotAnObject(root)) if root.is_map() => check_type_fields(root, report),
        FileFault::NotAnObject(NotAnObject(root)) => {
            let first_line = root.span().of(report.text).lines().next().unwrap_or_default();
            let span = Span::new(root.span().start(), root.span().start() + first_line.len());
            let message = format!("This is {}, not an object, so kubectl refuses it", root.value_type().noun());
            let help = "Put `---` between objects, or put them under `items` of a `kind: List`";
            report.at_span(span, root.path(), message).help(if root.is_list() { help } else { HELP }).blame(first_line);
        }
        _ => {}
    }
}

fn check_type_fields(root: Node, report: &mut Reporter) {
    let lacking: Vec<_> = ["apiVersion", "kind"].into_iter().filter(|key| root.get(key).filled().is_none()).collect();
    let Some(&field) = lacking.first() else { return };
    if let Some(value) = root.get(field).filter(|value| value.str().is_none()) {
        report.at(value, format!("`{field}` is {}, not a name, so kubectl refuses it", value.describe())).help(HELP);
    } else if let Some(typo) = root.entries().find(|e| e.key() != field && closest(e.key(), [field]).is_some()) {
        let message = format!("The object has {} but no `{field}`, so kubectl refuses it", quote(typo.key()));
        report.at_key(typo, message).help(format!("Write `{field}`"));
    } else {
        let message = format!("The object has no `{}`, so kubectl refuses it", lacking.join("` or `"));
        report.at_field(root, field, message).help(HELP);
    }
}
