use super::{CLUSTER_CONFIG, check_exclusive, groups, refuse};
use crate::cluster::eksctl::{NodeGroup, Sizes};
use crate::document::edit::Value;
use crate::document::{Lookup, Node};
use crate::rules::{Context, Reporter};

rule! {
    /// A node group's sizes are at odds with each other.
    ///
    /// `desiredCapacity` lies between `minSize` and `maxSize`. With neither `desiredCapacity` nor `minSize`, the least
    /// size is 2, so `maxSize: 1` alone is refused. An `updateConfig` has exactly one of `maxUnavailable` and
    /// `maxUnavailablePercentage`, and the first may not exceed `maxSize`.
    ///
    /// ```yaml fails
    /// apiVersion: eksctl.io/v1alpha5
    /// kind: ClusterConfig
    /// metadata: {name: ml, region: us-west-2}
    /// managedNodeGroups:
    /// - {name: gpu, maxSize: 1}
    /// ```
    /// ```yaml passes
    /// apiVersion: eksctl.io/v1alpha5
    /// kind: ClusterConfig
    /// metadata: {name: ml, region: us-west-2}
    /// managedNodeGroups:
    /// - {name: gpu, minSize: 0, maxSize: 1}
    /// ```
    id: "eks/group-size",
    severity: Error,
    gate: Operator,
    follows: "eksctl 0.230",
    checks: [Kinds(CLUSTER_CONFIG, check)],
}

const FIELDS: [&str; 3] = ["minSize", "desiredCapacity", "maxSize"];

fn check(cx: &Context, report: &mut Reporter) {
    for group in groups(cx) {
        let written = || FIELDS.into_iter().filter_map(|field| group.get(field));
        if let Some(size) = written().find(|size| size.int().is_some_and(i64::is_negative)) {
            let message = format!("`{}` is {}, so AWS refuses the node group", size.key(), size.text());
            report.at(size, message).help("Write 0 or more");
        } else if written().all(|size| size.int().is_some()) {
            check_order(group, cx, report);
            if let Some(update) = group.get("updateConfig")
                && group.is_managed
            {
                check_update(update, group.sizes().max, report);
            }
        }
    }
}

fn check_order<'a>(group: NodeGroup<'a>, cx: &Context<'a>, report: &mut Reporter) {
    let Sizes { min, max, desired } = group.sizes();
    match (group.get("desiredCapacity").zip(desired), group.get("maxSize")) {
        (Some((node, desired)), _) if desired < min => {
            refuse(report, node, format_args!("`desiredCapacity` is {desired}, below the `minSize` of {min}"))
                .help(format!("Raise it to {min}, or lower `minSize`"));
        }
        (Some((node, desired)), _) if desired > max => {
            refuse(report, node, format_args!("`desiredCapacity` is {desired}, above the `maxSize` of {max}"))
                .help(format!("Lower it to {max}, or raise `maxSize`"));
        }
        (_, Some(node)) if min > max => {
            let default = if group.has("minSize") { "" } else { "default " };
            refuse(report, node, format_args!("`maxSize` is {max}, below the {default}`minSize` of {min}"))
                .help(format!("Set `minSize` to {max} or less, or raise `maxSize`"))
                .fix(
                    format!("Set `minSize` to {max}"),
                    false,
                    cx.edit(|editor| editor.set(group.node, &["minSize"], Value::Int(max))),
                );
        }
        (_, Some(node)) if max == 0 && group.is_managed => {
            report
                .at(node, "`maxSize` is 0, so the group can have no node, and EKS may refuse it")
                .help("Write 1 or more; `minSize: 0` lets the group stand empty")
                .warning();
        }
        _ => {}
    }
}

fn check_update(update: Node, max_size: i64, report: &mut Reporter) {
    match (update.get("maxUnavailable"), update.get("maxUnavailablePercentage")) {
        (None, None) => {
            refuse(report, update, "`updateConfig` does not say how many nodes may be unavailable")
                .help("Set `maxUnavailable` or `maxUnavailablePercentage`, or remove `updateConfig`");
        }
        (Some(count), None) if count.int() > Some(max_size) => {
            refuse(
                report,
                count,
                format_args!("`maxUnavailable` is {}, above the `maxSize` of {max_size}", count.text()),
            )
            .help(format!("Write {max_size} or less"));
        }
        (count, percentage) => check_exclusive(report, count, percentage),
    }
}
