use super::wording::{outcome, subject};
use crate::diagnostic::words::{or_list, quote};
use crate::document::{Lookup, Node, Type};
use crate::kube::Operator;
use crate::rules::{Context, Finding, Reporter};
use crate::schema::{Fault, Form, Problem, Reader, Shape};

rule! {
    /// A value is of the wrong type.
    ///
    /// kubectl reads YAML 1.1, where `on`, `no` and `y` are booleans and `3.10` is a number, so a string such as
    /// these needs quotes. In a custom resource a quantity is a string or a whole number, so `0.5` needs them too.
    ///
    /// ```yaml fails container
    /// env: [{name: EPOCHS, value: 10}]
    /// ```
    /// ```yaml passes container
    /// env: [{name: EPOCHS, value: "10"}]
    /// ```
    id: "schema/wrong-type",
    severity: Error,
    gate: ApiServer,
    follows: "kube-apiserver 1.34, decoding and CRD validation",
    checks: [Schema(check)],
    supersedes: Supersedes::Consequences,
    denies_in_webhook: false,
    in_recipe: InRecipe::Blocks,
}

fn check(fault: &Fault, cx: &Context, report: &mut Reporter) {
    if fault.reader != Reader::Operator
        && let Some(finding) = word(fault, report)
        && (cx.object.adapter().is_converted_by_client)(fault.node)
    {
        if cx.facts.cluster.has_older_release(Operator::ArgoWorkflows) {
            finding.doubt("unless the CRD of the installed release checks nothing");
        } else {
            finding.unless_filled_in(true).help += ". Only the project's own client converts it";
        }
    }
}

pub fn word<'r>(fault: &Fault, report: &'r mut Reporter) -> Option<&'r mut Finding> {
    let (node, source) = (fault.node, report.text);
    let (message, help, fixed) = match fault.problem {
        Problem::WrongType(shape) => {
            let wanted = match shape.form {
                Form::Quantity if node.value_type() == Type::Number => "a string or a whole number",
                _ => shape.noun(),
            };
            let fixed = fixed(node, shape, source);
            let help = fixed.as_ref().map_or_else(|| advice(node, shape), |text| format!("Write {}", quote(text)));
            (format!("is {}, but must be {wanted}", found(node)), help, fixed)
        }
        Problem::Overflow { bits } => {
            let largest = u64::MAX >> (65 - bits);
            (
                format!("is {}, which does not fit in {bits} bits", node.describe()),
                format!("Use at most {largest}"),
                None,
            )
        }
        _ => return None,
    };
    let finding = report.at(node, format!("{} {message}, so {}", subject(fault), outcome(fault)));
    // Python's `format` fills in `{}`.
    let wants_string = matches!(fault.problem, Problem::WrongType(Shape { form: Form::String, .. }));
    finding.may_be_filled_in |= wants_string && node.is_map() && node.entries().is_empty();
    if let Some(text) = fixed {
        finding.replacement(&help, true, node, text);
    }
    Some(finding.help(help))
}

/// The value, and what YAML makes of it where that may surprise.
fn found(node: Node) -> String {
    let text = node.describe();
    match (node.value_type(), node.decimal()) {
        (Type::Null, _) => "empty".to_owned(),
        (Type::Bool, _) if node.text() == node.is_true().to_string() => format!("the boolean {text}"),
        (Type::Bool, _) => format!("{text}, which YAML reads as the boolean {}", node.is_true()),
        (_, Some(value)) if value != node.text() && value.len() < 24 => {
            format!("{text}, which YAML reads as the number {value}")
        }
        (Type::Number, _) => format!("the number {text}"),
        (Type::String, _) => format!("the string {text}"),
        _ => text,
    }
}

/// The same value with quotes added or taken away, if that is all that is wrong.
fn fixed(node: Node, shape: &Shape, source: &str) -> Option<String> {
    let text = node.text();
    let is_bare = node.span().of(source) == text && text.len() < 100;
    let is_admitted = |size: f64| shape.limits.as_ref().is_none_or(|limits| limits.admit(text, size));
    match (&shape.form, node.value_type()) {
        (Form::String, Type::Bool | Type::Number) if is_bare && is_admitted(text.len() as f64) => {
            Some(format!("\"{text}\""))
        }
        (Form::Quantity, Type::Number) if is_bare => {
            Some(format!("\"{}\"", node.decimal().filter(|value| value.len() < 24)?))
        }
        (Form::Bool, Type::String) => {
            ["true", "false"].into_iter().find(|word| word.eq_ignore_ascii_case(text)).map(String::from)
        }
        (Form::Int32 | Form::Int64 | Form::Number, Type::String) => {
            let value = text.parse::<i32>().ok().filter(|&value| is_admitted(value.into()))?;
            Some(value.to_string()).filter(|plain| plain == text)
        }
        _ => None,
    }
}

fn advice(node: Node, shape: &Shape) -> String {
    let wants_map = shape.record().is_some() || matches!(shape.form, Form::Map(_));
    let has_name_and_value =
        |shape: &Shape| shape.record().is_some_and(|item| item.child("name").and(item.child("value")).is_some());
    if let Some(limits) = shape.limits.as_ref().filter(|limits| !limits.choices.is_empty()) {
        return format!("Write {}", or_list(limits.choices.iter().map(|choice| quote(choice))));
    }
    let advice = match (&shape.form, node.value_type()) {
        (_, Type::Null) => "Give the item a value, or remove it",
        (_, Type::String) if wants_map && is_run_together(node.text(), shape) => "Put a space after the `:`",
        (_, Type::String) if has_name_and_value(shape) => "Write it as `{name: NAME, value: VALUE}`",
        (_, Type::List) if wants_map => "Remove the `-` before its entries, and write each as `key: value`",
        (_, _) if wants_map => return map_advice(shape),
        (Form::List(item), Type::Map) if has_name_and_value(item) && !node.has("name") => {
            "Write each entry as an item, `- {name: NAME, value: VALUE}`"
        }
        (Form::List(_), Type::Map) => "Begin each item with `- `",
        (Form::List(_), Type::String) if node.text().contains('\n') => "Make it the one item of a list, with `- |`",
        (Form::List(_), _) => "Write it as a list: `[first, second]`",
        (Form::String, Type::Map) => "Put the text in quotes, since YAML reads `: ` and `{` as the start of a map",
        (Form::String, Type::List) => "Give one value; if the brackets are part of it, put it in quotes",
        (Form::Int32 | Form::Int64, Type::String) => "Write a whole number in digits, with no quotes and no unit",
        (Form::Quantity, _) => "Write an amount such as `2`, `500m` or `16Gi`",
        _ => return format!("Write {}", shape.noun()),
    };
    advice.to_owned()
}

/// `key:value`, which YAML reads as one string.
fn is_run_together(text: &str, shape: &Shape) -> bool {
    text.split_once(':').is_some_and(|(key, _)| shape.child(key).is_some())
}

fn map_advice(shape: &Shape) -> String {
    let fields = shape.record().map_or(&[][..], |record| record.fields());
    let example = fields.iter().find(|field| field.is_required).or(fields.iter().find(|field| &*field.name == "name"));
    format!(
        "Write it as a map, with entries such as `{}: ...`",
        example.or(fields.first()).map_or("key", |field| &field.name)
    )
}
