use super::{KINDS, controller, has_tag};
use crate::document::{Lookup, Node};
use crate::rules::graph::{check_dependencies, refuse_unknown};
use crate::rules::k8s::server::Server;
use crate::rules::{Context, Reporter};
use crate::workload::argo::{Spec, awaited_by, calls};

rule! {
    /// A task depends on one that the DAG does not have, or on itself through others.
    ///
    /// One DAG uses `depends` or `dependencies`, and not both. Under `depends`, a task's result is named as in
    /// `train.Succeeded`, and `continueOn` is not allowed.
    ///
    /// ```yaml fails Workflow
    /// templates: {0: {dag: {tasks: {1: {dependencies: [prepair]}}}}}
    /// ```
    /// ```yaml passes Workflow
    /// templates: {0: {dag: {tasks: {1: {dependencies: [prepare]}}}}}
    /// ```
    id: "argo/dependency",
    severity: Error,
    gate: Operator,
    follows: "Argo Workflows 4.1",
    checks: [Kinds(KINDS, check)],
}

const RESULTS: [&str; 8] =
    ["Succeeded", "Failed", "Errored", "Skipped", "Omitted", "Daemoned", "AnySucceeded", "AllFailed"];

fn check(cx: &Context, report: &mut Reporter) {
    let (server, Some(spec)) = (&mut controller(cx, report), Spec::of(&cx.object)) else { return };
    for (template, _) in spec.all_templates().into_iter().filter(|(template, _)| template.has("dag")) {
        let tasks: Vec<_> =
            calls(template).map(|it| (it.get("name").str().unwrap_or_default(), awaited_by(it))).collect();
        check_dependencies(&tasks, "task", server);
        if let Some(target) = template.at(&["dag", "target"]).filter(|&target| !has_tag(target))
            && let Some(name) =
                target.text().split_whitespace().take(100).find(|&it| tasks.iter().all(|task| task.0 != it))
        {
            refuse_unknown(target, "task", name, &mut tasks.iter().map(|task| task.0), server);
        }
        let uses_logic = calls(template).any(|task| task.get("depends").filled().is_some());
        calls(template).for_each(|task| check_task(task, uses_logic, server));
    }
}

fn check_task(task: Node, uses_logic: bool, server: &mut Server) {
    let has_list = !task.get("dependencies").items().is_empty();
    if uses_logic || has_list {
        let is_digit = |name: &str| {
            name.starts_with(|c: char| c.is_ascii_digit()).then_some("starts with a digit in a DAG with dependencies")
        };
        server.field(task, "name").passes(is_digit, "Start it with a letter");
    }
    if uses_logic {
        server.field(Some(task).filter(|_| has_list), "dependencies").forbidden("in a DAG that uses `depends`");
        server.field(task, "continueOn").forbidden("in a DAG that uses `depends`");
    }
    let Some(logic) = task.get("depends").filter(|&logic| !has_tag(logic)) else { return };
    let results =
        logic.text().split('.').skip(1).filter_map(|rest| rest.split(|c: char| !c.is_ascii_alphabetic()).next());
    if let Some(result) = results.into_iter().find(|result| !RESULTS.contains(result)) {
        refuse_unknown(logic, "result", result, &mut RESULTS.into_iter(), server);
    }
}
