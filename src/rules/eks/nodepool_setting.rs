use super::{NO_NODES, NODE_POOL};
use crate::diagnostic::words::quote;
use crate::document::{Lookup, Node};
use crate::rules::{Context, Reporter};

rule! {
    /// A Karpenter NodePool has settings that do not go together, or a duration that it cannot read.
    ///
    /// A pool with `replicas` is static: it has no `weight`, and no limit but `nodes`. A disruption budget has both a
    /// `schedule` and a `duration`, or neither. Durations are in `h`, `m` and `s`: there are no days.
    ///
    /// ```yaml fails
    /// apiVersion: karpenter.sh/v1
    /// kind: NodePool
    /// metadata: {name: gpu}
    /// spec:
    ///   disruption: {consolidateAfter: 1d}
    ///   template:
    ///     spec:
    ///       nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
    ///       requirements: []
    /// ```
    /// ```yaml passes
    /// apiVersion: karpenter.sh/v1
    /// kind: NodePool
    /// metadata: {name: gpu}
    /// spec:
    ///   disruption: {consolidateAfter: 24h}
    ///   template:
    ///     spec:
    ///       nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
    ///       requirements: []
    /// ```
    id: "eks/nodepool-setting",
    severity: Error,
    gate: Operator,
    follows: "Karpenter 1",
    checks: [Kinds(NODE_POOL, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let spec = cx.object.spec();
    if let Some(replicas) = spec.get("replicas") {
        let limits = spec.get("limits").entries().filter(|limit| limit.key() != "nodes");
        for field in limits.chain(spec.get("weight")) {
            report
                .at_key(field, format!("{} is set on a static pool, {NO_NODES}", quote(field.key())))
                .help("Remove it, or remove `replicas` to let the pool follow its pods")
                .related(replicas, "this makes the pool static");
        }
    }
    let (disruption, node) = (spec.get("disruption"), spec.at(&["template", "spec"]));
    for budget in disruption.get("budgets").items().filter(|budget| budget.has("schedule") != budget.has("duration")) {
        let (has, lacks) = if budget.has("schedule") { ("schedule", "duration") } else { ("duration", "schedule") };
        report
            .at_field(budget, lacks, format!("The budget has a `{has}` but no `{lacks}`, {NO_NODES}"))
            .help(format!("Add a `{lacks}`, or remove the `{has}`"));
    }
    let may_be_never = [disruption.get("consolidateAfter"), node.get("expireAfter")].into_iter().flatten();
    let durations =
        may_be_never.filter(|duration| duration.text() != "Never").chain(node.get("terminationGracePeriod"));
    for duration in durations.filter(|duration| !is_duration(*duration)) {
        report
            .at(
                duration,
                format!("{} is not a duration in hours, minutes and seconds, {NO_NODES}", duration.describe()),
            )
            .help("Write one such as `720h` or `1h30m`");
    }
}

fn is_duration(node: Node) -> bool {
    const UNITS: [char; 3] = ['h', 'm', 's'];
    let is_number = |digits: &str| !digits.is_empty() && digits.bytes().all(|digit| digit.is_ascii_digit());
    node.text().strip_suffix(UNITS).is_some_and(|rest| rest.split(UNITS).all(is_number))
}
