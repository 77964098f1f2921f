use super::REFUSED;
use crate::diagnostic::words::quote;
use crate::document::Lookup;
use crate::kube::Kind;
use crate::rules::{Context, Reporter};
use crate::workload::volcano::partition_minimum;
use crate::workload::{Workload, count};

rule! {
    /// A Volcano Job must have more pods running than it makes.
    ///
    /// `minAvailable` may not exceed the `replicas` of its task, or of all tasks. With `minPartitions`, a task's
    /// `minAvailable` must be that many whole partitions.
    ///
    /// ```yaml fails VolcanoJob
    /// minAvailable: 16
    /// ```
    /// ```yaml passes VolcanoJob
    /// minAvailable: 2
    /// ```
    id: "volcano/min-available",
    severity: Error,
    gate: Operator,
    follows: "Volcano 1.15",
    checks: [Workload(check)],
}

fn check(workload: &Workload, cx: &Context, report: &mut Reporter) {
    if !cx.object.is(Kind::VolcanoJob) {
        return;
    }
    let is_readable = |node: Option<_>| node.is_none() || node.int().is_some_and(|count| count >= 0);
    let counted = || workload.groups.iter().filter(|group| is_readable(group.replicas.node));
    for group in counted() {
        let (task, replicas, written) = (quote(group.role), group.replicas.now, group.node.get("minAvailable"));
        let from_partitions = partition_minimum(group.node);
        let Some((node, needed)) =
            written.zip(count(written)).or(group.node.at(&["partitionPolicy", "minPartitions"]).zip(from_partitions))
        else {
            continue;
        };
        if needed > replicas {
            report
                .at(node, format!("Task {task} needs {needed} pods running but makes {replicas}, so {REFUSED}"))
                .help(format!("Lower `{}`, or raise `replicas`", node.key()));
        } else if let Some(pods) = from_partitions.filter(|&pods| pods != needed) {
            report
                .at(
                    node,
                    format!("Task {task} needs {needed} pods, but its `minPartitions` come to {pods}, so {REFUSED}"),
                )
                .help("Leave `minAvailable` out, and it follows the partitions");
        }
    }
    let (written, total) = (cx.object.spec().get("minAvailable"), workload.total_pods());
    let is_total_known = !workload.groups.is_empty() && counted().count() == workload.groups.len();
    if let Some((node, needed)) = written.zip(count(written)).filter(|&(_, needed)| needed > total && is_total_known) {
        report
            .at(node, format!("The job needs {needed} pods running but its tasks make {total}, so {REFUSED}"))
            .help(format!("Lower `minAvailable` to {total} or less"))
            .replacement(format!("Need {total}"), false, node, total.to_string());
    }
}
