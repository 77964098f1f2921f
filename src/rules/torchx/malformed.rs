use super::APP;
use crate::catalog;
use crate::diagnostic::words::{closest, quote};
use crate::document::{Lookup, Node, Type};
use crate::kube::Quantity;
use crate::rules::{Context, Reporter};
use crate::workload::torchx::named_machine;

rule! {
    /// A field of a TorchX AppDef has the wrong type, or seems misspelt.
    ///
    /// An AppDef is read as `dataclasses.asdict` writes it. Its keys vary by version, so only one that is close to a known
    /// key gives a warning. `resource` may also be a named resource, such as `"aws_p4d.24xlarge"`.
    ///
    /// ```yaml fails
    /// {"name": "train", "roles": [{
    ///   "name": "worker", "image": "train:1", "entrypoint": "python", "num_replicas": "2",
    ///   "resource": {"cpu": 2, "gpu": 0, "memMB": 8000}}]}
    /// ```
    /// ```yaml passes
    /// {"name": "train", "roles": [{
    ///   "name": "worker", "image": "train:1", "entrypoint": "python", "num_replicas": 2,
    ///   "resource": {"cpu": 2, "gpu": 0, "memMB": 8000}}]}
    /// ```
    id: "torchx/malformed",
    severity: Error,
    gate: Operator,
    follows: "TorchX 0.8's Kubernetes scheduler",
    checks: [Kinds(APP, check)],
    in_recipe: InRecipe::Blocks,
}

#[derive(Clone, Copy)]
enum Form {
    Text,
    Count,
    /// TorchX turns it into text without reading it.
    Amount,
    Number,
    List(&'static Form),
    Map(&'static Form),
    Record(&'static [(&'static str, Form)]),
    Any,
}

const APP_DEF: Form = Form::Record(&[("name", Form::Text), ("roles", Form::List(&ROLE)), ("metadata", Form::Any)]);
const ROLE: Form = Form::Record(&[
    ("name", Form::Text),
    ("image", Form::Text),
    ("entrypoint", Form::Text),
    ("args", Form::List(&Form::Text)),
    ("env", Form::Map(&Form::Text)),
    ("num_replicas", Form::Count),
    ("min_replicas", Form::Count),
    ("max_retries", Form::Count),
    ("retry_policy", Form::Text),
    ("port_map", Form::Map(&Form::Count)),
    ("mounts", Form::List(&Form::Map(&Form::Any))),
    ("resource", RESOURCE),
]);
const RESOURCE: Form = Form::Record(&[
    ("cpu", Form::Number),
    ("gpu", Form::Count),
    ("memMB", Form::Number),
    ("capabilities", Form::Map(&Form::Any)),
    ("devices", Form::Map(&Form::Amount)),
]);

fn check(cx: &Context, report: &mut Reporter) {
    check_form(cx.object.root, APP_DEF, report);
}

fn check_form(node: Node, form: Form, report: &mut Reporter) {
    let wanted = match (form, node.value_type()) {
        (Form::Any, _) | (_, Type::Null) | (Form::Text, Type::String) | (Form::Number, Type::Number) => return,
        (Form::Count | Form::Amount, _) if node.int().is_some() => return,
        (Form::Amount, Type::String) if Quantity::parse(node.text()).is_some() => return,
        (Form::List(&each), Type::List) => return node.items().for_each(|item| check_form(item, each, report)),
        (Form::Map(&each), Type::Map) => return node.entries().for_each(|entry| check_form(entry, each, report)),
        (Form::Record(fields), Type::Map) => return check_fields(node, fields, report),
        (Form::Record(_), Type::String) if node.key() == "resource" => return check_resource_name(node, report),
        (Form::Text, _) => "a string",
        (Form::Count | Form::Amount, _) => "a whole number",
        (Form::Number, _) => "a number",
        (Form::List(_), _) => "a list",
        (Form::Map(_) | Form::Record(_), _) => "a map",
    };
    let subject = Some(node.key()).filter(|key| !key.is_empty()).map_or("The item".to_owned(), quote);
    report
        .at(node, format!("{subject} is {}, not {wanted}, so TorchX cannot make a job of it", node.value_type().noun()))
        .help(format!("Write {wanted}"))
        .supersedes_derived();
}

fn check_fields(record: Node, fields: &[(&'static str, Form)], report: &mut Reporter) {
    for entry in record.entries() {
        let unset = || fields.iter().map(|&(key, _)| key).filter(|key| record.entry(key).is_none());
        if let Some(&(_, form)) = fields.iter().find(|(key, _)| *key == entry.key()) {
            check_form(entry, form, report);
        } else if let Some(meant) = closest(entry.key(), unset()) {
            report
                .at_key(entry, format!("TorchX has no field {}, so `{meant}` is left unset", quote(entry.key())))
                .help(format!("Did you mean `{meant}`?"))
                .warning();
        }
    }
}

fn check_resource_name(name: Node, report: &mut Reporter) {
    if named_machine(name.text()).is_some() {
        return;
    }
    let help = match catalog::closest(name.text().trim_start_matches("aws_")) {
        Some(meant) => format!("Did you mean `aws_{meant}`?"),
        None => "Write out its `cpu`, `gpu` and `memMB`".to_owned(),
    };
    let message =
        format!("The named resource {} is not in willrun's catalog, so its size is not checked", name.describe());
    report.at(name, message).help(help).warning().supersedes_derived();
}
