use std::collections::BTreeSet;

use super::{KINDS, controller, has_tag};
use crate::diagnostic::words::{or_list, quote};
use crate::document::{Lookup, Node};
use crate::rules::k8s::server::Server;
use crate::rules::{Context, Reporter};
use crate::workload::argo::{Spec, calls};

rule! {
    /// A template's input gets no value, or an argument has none that it may have.
    ///
    /// Each input parameter needs an argument, a `value`, a `default` or a `valueFrom`. The entrypoint gets
    /// `spec.arguments`. In a WorkflowTemplate those may be left for the Workflow to give. A Workflow that was found in
    /// a folder may still get them from `argo submit -p`, so there it is a warning.
    ///
    /// ```yaml fails Workflow
    /// templates: {1: {inputs: {parameters: [{name: shards}]}}}
    /// ```
    /// ```yaml passes Workflow
    /// templates: {1: {inputs: {parameters: [{name: shards, default: "4"}]}}}
    /// ```
    id: "argo/parameter",
    severity: Error,
    gate: Operator,
    follows: "Argo Workflows 4.1",
    checks: [Kinds(KINDS, check)],
}

/// Each call is held against all its template's inputs.
const MOST_INPUTS: usize = 200;
const MOST_CALLS: usize = 2000;

fn check(cx: &Context, report: &mut Reporter) {
    let (server, Some(spec)) = (&mut controller(cx, report), Spec::of(&cx.object)) else { return };
    check_arguments(spec.node, spec.is_library || spec.node.has("workflowTemplateRef"), server);
    for name in ["entrypoint", "onExit"].into_iter().filter_map(|key| spec.node.get(key)).filter(|_| !spec.is_library) {
        check_inputs(spec.named(name.text()), spec.node, name, server);
    }
    for call in spec.all_templates().into_iter().flat_map(|(template, _)| calls(template)).take(MOST_CALLS) {
        check_arguments(call, false, server);
        check_inputs(spec.called_by(call), call, call.get("template").unwrap_or(call), server);
    }
}

/// Its arguments can be given on the command line, where those of a step cannot.
fn is_of_workflow(holder: Node) -> bool {
    holder.key() == "spec"
}

fn check_arguments(holder: Node, may_be_given_later: bool, server: &mut Server) {
    for argument in holder.at(&["arguments", "parameters"]).items().filter(|it| it.has("name")) {
        let choices = argument.get("enum").items();
        match argument.get("value") {
            None if may_be_given_later || argument.has("valueFrom") => {}
            None => {
                let name = quote(argument.get("name").map_or("", Node::text));
                let help = if argument.has("default") {
                    "Write `value`: an argument's `default` is not read"
                } else {
                    "Set `value` or `valueFrom`"
                };
                server
                    .refuse_field(argument, "value", format_args!("The argument {name} has no `value`"))
                    .help(help)
                    .unless_filled_in(is_of_workflow(holder));
            }
            Some(value)
                if !choices.is_empty() && !has_tag(value) && choices.clone().all(|it| it.text() != value.text()) =>
            {
                let help = format!("Use {}", or_list(choices.map(|choice| choice.describe())));
                server.field(argument, "value").fail(&"is not in the parameter's `enum`", &help);
            }
            Some(_) => {}
        }
    }
}

/// `caller` holds the `arguments`, and names the template at `place`.
fn check_inputs(template: Option<Node>, caller: Node, place: Node, server: &mut Server) {
    for (list, noun) in [("parameters", "parameter"), ("artifacts", "artifact")] {
        let given: BTreeSet<_> = caller.at(&["arguments", list]).items().map(|it| it.get("name").str()).collect();
        for input in template.at(&["inputs", list]).items().take(MOST_INPUTS) {
            let has_own = match list {
                "parameters" => ["value", "default", "valueFrom"].iter().any(|key| input.has(key)),
                // Any map in an artifact says where it is kept.
                _ => input.get("optional").is_true() || input.entries().any(Node::is_map),
            };
            if let Some(name) = input.get("name").filter(|name| !has_own && !given.contains(&name.str())) {
                server
                    .refuse(place, format_args!("The template's input {noun} {} gets no argument", name.describe()))
                    .help(format!("Pass it under `arguments.{list}`, or give the input a value of its own"))
                    .related(name, "the input")
                    .unless_filled_in(is_of_workflow(caller));
            }
        }
    }
}
