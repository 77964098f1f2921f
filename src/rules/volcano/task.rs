use std::collections::BTreeMap;

use super::{JOB, REFUSED};
use crate::diagnostic::words::quote;
use crate::document::{Lookup, Node};
use crate::rules::{Context, Reporter};
use crate::workload::count;
use crate::workload::volcano::tasks;

rule! {
    /// A Volcano Job has no tasks, two tasks of one name, or a task whose count is amiss.
    ///
    /// With a `partitionPolicy`, `replicas` must be `totalPartitions` × `partitionSize`. A task that leaves out
    /// `replicas` makes no pods, which is a warning.
    ///
    /// ```yaml fails VolcanoJob
    /// tasks:
    ///   1: {replicas: 3, partitionPolicy: {totalPartitions: 2, partitionSize: 2}}
    /// ```
    /// ```yaml passes VolcanoJob
    /// tasks:
    ///   1: {replicas: 4, partitionPolicy: {totalPartitions: 2, partitionSize: 2}}
    /// ```
    id: "volcano/task",
    severity: Error,
    gate: Operator,
    follows: "Volcano 1.15",
    checks: [Kinds(JOB, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let spec = cx.object.spec();
    if spec.get("tasks").items().is_empty() {
        let (holder, field) = spec.map_or((cx.object.root, "spec"), |spec| (spec, "tasks"));
        report
            .at_field(holder, field, format!("The job has no tasks, so {REFUSED}"))
            .help("Add a task under `spec.tasks`");
    }
    let mut first_named = BTreeMap::new();
    for (name, task) in tasks(spec, cx.facts.arena) {
        if let Some(&first) = first_named.get(name) {
            report
                .at_field(task, "name", format!("Two tasks are named {}, so {REFUSED}", quote(name)))
                .related(first, "the first one")
                .help("Give each task a name of its own");
        }
        first_named.entry(name).or_insert(task.get("name").unwrap_or(task));
        check_replicas(name, task, report);
    }
}

fn check_replicas(name: &str, task: Node, report: &mut Reporter) {
    let (policy, replicas) = (task.get("partitionPolicy"), count(task.get("replicas")).unwrap_or(0));
    match count(policy.get("totalPartitions")).zip(count(policy.get("partitionSize"))) {
        Some((partitions @ 1.., size @ 1..)) if partitions * size != replicas => {
            let clash = format!("Task {} has {replicas} replicas, but {partitions} partitions of {size}", quote(name));
            report
                .at_field(task, "replicas", format!("{clash}, so {REFUSED}"))
                .help(format!("Set `replicas` to {}, or change the partitions", partitions * size));
        }
        _ if !task.has("replicas") && count(task.get("minAvailable")).unwrap_or(0) == 0 => {
            report
                .at_field(task, "replicas", format!("Task {} states no `replicas`, so it makes no pods", quote(name)))
                .help("Set `replicas`")
                .warning();
        }
        _ => {}
    }
}
