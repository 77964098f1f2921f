use super::{NO_NODES, NODE_POOL};
use crate::diagnostic::words::quote;
use crate::document::{Lookup, Node};
use crate::rules::{Context, Reporter};

rule! {
    /// A Karpenter NodePool has settings that do not go together, or a duration that it cannot read.
    ///
    /// A pool with `replicas` is static: it has no `weight`, and no limit but `nodes`. A disruption budget has both a
    /// `schedule` and a `duration`, or neither. Durations are in `h`, `m` and `s`: there are no days. A budget's has
    /// no seconds either, and its `nodes` is a count or a percentage. A `disruption` needs a `consolidateAfter`.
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
    disruption.get("budgets").items().for_each(|budget| check_budget(budget, report));
    if let Some(disruption) = disruption.filter(|it| it.is_map() && !it.has("consolidateAfter"))
        && cx.object.version == "v1"
    {
        report
            .at_field(disruption, "consolidateAfter", format!("`disruption` has no `consolidateAfter`, {NO_NODES}"))
            .help("Add one, such as `consolidateAfter: 1m`");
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

fn check_budget(budget: Node, report: &mut Reporter) {
    let is_share = |text: &str| match text.strip_suffix('%') {
        Some(percent) => percent == "100" || (is_number(percent) && percent.len() <= 2),
        None => is_number(text),
    };
    let is_in_minutes = |text: &str| {
        let text = text.strip_suffix("0s").unwrap_or(text);
        let (hours, rest) = text.split_once('h').unwrap_or(("0", text));
        is_number(hours) && (rest.strip_suffix('m').is_some_and(is_number) || (rest.is_empty() && !text.is_empty()))
    };
    let is_schedule = |text: &str| text.starts_with('@') || text.split_whitespace().count() >= 5;
    let mut check = |key: &str, is_valid: &dyn Fn(&str) -> bool, help: &str| {
        if let Some(field) = budget.get(key).filter(|field| field.str().is_some_and(|text| !is_valid(text))) {
            report.at(field, format!("A budget's `{key}` cannot be {}, {NO_NODES}", field.describe())).help(help);
        }
    };
    check("nodes", &is_share, "Write a count such as \"5\", or a share up to `100%`");
    check("duration", &is_in_minutes, "Write hours and minutes, such as `8h` or `1h30m`");
    check("schedule", &is_schedule, "Write five cron fields, or a word such as `@daily`");
}

fn is_number(digits: &str) -> bool {
    !digits.is_empty() && digits.bytes().all(|digit| digit.is_ascii_digit())
}

fn is_duration(node: Node) -> bool {
    const UNITS: [char; 3] = ['h', 'm', 's'];
    node.text().strip_suffix(UNITS).is_some_and(|rest| rest.split(UNITS).all(is_number))
}
