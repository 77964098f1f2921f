use std::collections::BTreeMap;

use super::{JOB, REFUSED};
use crate::diagnostic::words::{or_list, quote};
use crate::document::{Lookup, Node};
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

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    NotYet,
    UnderWay,
    Done,
}

fn check(cx: &Context, report: &mut Reporter) {
    if cx.object.spec().get("tasks").items().all(|task| !task.has("dependsOn")) {
        return;
    }
    let tasks: Vec<_> = tasks(cx.object.spec(), cx.facts.arena).collect();
    let positions: BTreeMap<_, _> = tasks.iter().enumerate().map(|(position, &(name, _))| (name, position)).collect();
    let dependencies = |position: usize| tasks[position].1.at(&["dependsOn", "name"]).items();
    let mut visits = vec![Visit::NotYet; tasks.len()];

    // Depth first, with a stack of our own, since a chain may be as long as the file.
    for start in 0..tasks.len() {
        let mut stack = Vec::from_iter((visits[start] == Visit::NotYet).then(|| (start, dependencies(start))));
        while let Some((position, remaining)) = stack.last_mut() {
            visits[*position] = Visit::UnderWay;
            let Some(name) = remaining.next() else {
                visits[*position] = Visit::Done;
                stack.pop();
                continue;
            };
            match positions.get(name.text()).map(|&next| (next, visits[next])) {
                Some((next, Visit::NotYet)) => stack.push((next, dependencies(next))),
                Some((_, Visit::UnderWay)) => report_cycle(tasks[*position].0, name, report),
                Some((_, Visit::Done)) => {}
                None => {
                    let help = format!("Name one of {}", or_list(tasks.iter().take(12).map(|(name, _)| quote(name))));
                    report.at(name, format!("There is no task {}, so {REFUSED}", name.describe())).help(help);
                }
            }
        }
    }
}

fn report_cycle(task: &str, awaited: Node, report: &mut Reporter) {
    let message =
        format!("Task {} waits for {}, which in the end waits for it, so {REFUSED}", quote(task), awaited.describe());
    report.at(awaited, message).help("Remove one dependency of the cycle");
}
