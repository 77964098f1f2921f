use super::{KINDS, controller, has_tag};
use crate::document::{Lookup, Node};
use crate::rules::graph::refuse_unknown;
use crate::rules::k8s::server::Server;
use crate::rules::{Context, Reporter};
use crate::workload::argo::{Spec, calls};

rule! {
    /// The entrypoint, a step, a task or an exit handler names no template.
    ///
    /// A Workflow needs an `entrypoint`, unless its `workflowTemplateRef` brings one, and then it may have no
    /// `templates` of its own. What a `templateRef` names lies in another object: see `argo/reference`.
    ///
    /// ```yaml fails Workflow
    /// entrypoint: pipelin
    /// ```
    /// ```yaml passes Workflow
    /// entrypoint: pipeline
    /// ```
    id: "argo/unknown-template",
    severity: Error,
    gate: Operator,
    follows: "Argo Workflows 4.1",
    checks: [Kinds(KINDS, check)],
}

const ELSEWHERE: &str = "the templates that a workflow takes from a WorkflowTemplate: they are checked in that object";

fn check(cx: &Context, report: &mut Reporter) {
    let (server, Some(spec)) = (&mut controller(cx, report), Spec::of(&cx.object)) else { return };
    if spec.node.has("workflowTemplateRef") {
        if spec.templates().next().is_some() {
            server.field(spec.node, "templates").forbidden("beside `workflowTemplateRef`");
        }
        return server.report.unchecked(ELSEWHERE);
    }
    if !spec.is_library {
        server.field(spec.node, "entrypoint").required();
    }
    for name in ["entrypoint", "onExit"].into_iter().filter_map(|key| spec.node.get(key)) {
        check_name(name, &spec, server);
    }
    check_hook(spec.node.at(&["hooks", "exit"]), &spec, server);
    for call in spec.all_templates().into_iter().flat_map(|(template, _)| calls(template)) {
        call.get("onExit").into_iter().for_each(|name| check_name(name, &spec, server));
        // Unlike the workflow's own, a step's exit hook heeds its expression.
        check_hook(call.at(&["hooks", "exit"]).filter(|hook| !hook.has("expression")), &spec, server);
        if let Some(reference) = call.get("templateRef") {
            server.field(call, "template").unless_empty().forbidden("beside `templateRef`");
            server.field(reference, "name").required();
            server.field(reference, "template").required();
            server.report.unchecked(ELSEWHERE);
        } else if !call.has("inline")
            && let Some(name) = server.field(call, "template").required().valid()
        {
            check_name(name, &spec, server);
        }
    }
}

/// For a hook that is sure to run.
fn check_hook(hook: Option<Node>, spec: &Spec, server: &mut Server) {
    if let Some(name) = hook.filter(|hook| !hook.has("templateRef")).get("template") {
        check_name(name, spec, server);
    }
}

fn check_name(name: Node, spec: &Spec, server: &mut Server) {
    if name.filled().is_some_and(|text| spec.named(text).is_none()) && !has_tag(name) {
        refuse_unknown(name, "template", name.text(), &mut spec.names(), server);
    }
}
