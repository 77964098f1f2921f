use super::{NO_PODS, RUNTIMES, SERVICE};
use crate::diagnostic::words::{closest, quote};
use crate::document::{Lookup, Node};
use crate::rules::{Context, Reporter};
use crate::workload::serving::kserve::{METADATA_FIELDS, Model, Runtime, actions, components};

rule! {
    /// A `{{ }}` in a model's container misspells a field of the service's metadata.
    ///
    /// KServe fills in `{{.Name}}`, `{{.Namespace}}`, `{{.Labels.x}}` and `{{.Annotations.x}}`. Case matters.
    ///
    /// ```yaml fails InferenceService
    /// predictor: {model: {args: ["--model_name={{.name}}"]}}
    /// ```
    /// ```yaml passes InferenceService
    /// predictor: {model: {args: ["--model_name={{.Name}}"]}}
    /// ```
    id: "kserve/placeholder",
    severity: Error,
    gate: Operator,
    follows: "KServe 0.20",
    checks: [Kinds(SERVICE, check_service), Kinds(RUNTIMES, check_runtime)],
}

fn check_service(cx: &Context, report: &mut Reporter) {
    components(&cx.object).filter_map(Model::of).for_each(|model| check_container(Some(model.node), report));
}

fn check_runtime(cx: &Context, report: &mut Reporter) {
    check_container(Runtime::of(cx.object.root).main_container(), report);
}

fn check_container(container: Option<Node>, report: &mut Reporter) {
    let values = container.get("env").items().filter_map(|variable| variable.get("value"));
    for text in container.get("command").items().chain(container.get("args").items()).chain(values) {
        let fields = actions(text.text()).filter_map(|(action, _)| action.strip_prefix('.')?.split(['.', ' ']).next());
        let mut unknown = fields.filter(|field| !METADATA_FIELDS.contains(field));
        if let Some((field, meant)) = unknown.find_map(|field| Some((field, closest(field, METADATA_FIELDS)?))) {
            let message = format!("A service's metadata has no field {}, so {NO_PODS}", quote(field));
            report.at(text, message).help(format!("Write `.{meant}`")).about_kinds_syntax();
        }
    }
}
