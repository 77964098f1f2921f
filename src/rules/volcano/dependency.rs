use super::{JOB, REFUSED};
use crate::document::Lookup;
use crate::rules::graph::{check_dependencies, waiting};
use crate::rules::k8s::server::Server;
use crate::rules::{Context, Reporter};
use crate::workload::volcano::tasks;

rule! {
    /// A Volcano task depends on a task that does not exist, or on itself through others.
    ///
    /// The order of the tasks in the list does not matter.
    ///
    /// ```yaml fails VolcanoJob
    /// tasks:
    ///   0: {dependsOn: {name: [worker]}}
    ///   1: {dependsOn: {name: [master]}}
    /// ```
    /// ```yaml passes VolcanoJob
    /// tasks:
    ///   0: {dependsOn: {name: [worker]}}
    /// ```
    id: "volcano/dependency",
    severity: Error,
    gate: Operator,
    follows: "Volcano 1.15",
    checks: [Kinds(JOB, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    if cx.object.spec().get("tasks").items().all(|task| !task.has("dependsOn")) {
        return;
    }
    let tasks = tasks(cx.object.spec(), cx.facts.arena);
    let tasks: Vec<_> = tasks.map(|(name, task)| (name, waiting(task, task.at(&["dependsOn", "name"])).1)).collect();
    check_dependencies(&tasks, "task", &mut Server::of_operator(REFUSED, cx, report));
}
