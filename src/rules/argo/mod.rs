//! Argo Workflows has no webhook: its controller, and the `argo` command, check a workflow before any step runs.

mod dependency;
mod embedded_yaml;
mod name;
mod parameter;
mod reference;
mod schedule;
mod template;
mod unknown_template;
mod variable;
mod volume;

use super::k8s::server::Server;
use super::{Context, Reporter};
use crate::document::Node;
use crate::kube::Kind;

pub(super) static RULES: &[&super::Rule] = &[
    &name::RULE,
    &schedule::RULE,
    &template::RULE,
    &unknown_template::RULE,
    &reference::RULE,
    &dependency::RULE,
    &parameter::RULE,
    &variable::RULE,
    &volume::RULE,
    &embedded_yaml::RULE,
];

const KINDS: &[Kind] = &[Kind::Workflow, Kind::WorkflowTemplate, Kind::ClusterWorkflowTemplate, Kind::CronWorkflow];

fn controller<'s, 't>(cx: &'s Context<'s>, report: &'s mut Reporter<'t>) -> Server<'s, 't> {
    Server::of_operator("Argo refuses the workflow", cx, report)
}

/// Argo fills it in later, so nothing can be said of it.
fn has_tag(node: Node<'_>) -> bool {
    node.text().contains("{{")
}
