use super::{KINDS, REFUSED};
use crate::document::{Lookup, Node};
use crate::rules::{Context, Reporter};
use crate::workload::count;

rule! {
    /// A LeaderWorkerSet's rolling update is not valid, or could never move.
    ///
    /// `maxUnavailable` and `maxSurge` are whole numbers, or percentages of `replicas` up to 100%. The first is
    /// rounded down and the second up, and they may not both come to 0.
    ///
    /// ```yaml fails LeaderWorkerSet
    /// rolloutStrategy:
    ///   rollingUpdateConfiguration: {maxUnavailable: 25%}
    /// ```
    /// ```yaml passes LeaderWorkerSet
    /// rolloutStrategy:
    ///   rollingUpdateConfiguration: {maxUnavailable: 25%, maxSurge: 1}
    /// ```
    id: "lws/rollout",
    severity: Error,
    gate: Operator,
    follows: "LeaderWorkerSet 0.10",
    checks: [Kinds(KINDS, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let Some(update) = cx.object.spec().at(&["rolloutStrategy", "rollingUpdateConfiguration"]) else { return };
    let replicas = count(cx.object.spec().get("replicas")).unwrap_or(1);
    let mut hundredths =
        |key, default| update.get(key).map_or(Some(default), |node| in_hundredths(node, replicas, report));
    let (unavailable, surge) = (hundredths("maxUnavailable", 100), hundredths("maxSurge", 0));
    if replicas > 0 && unavailable.is_some_and(|share| share < 100) && surge == Some(0) {
        let message = format!("`maxUnavailable` and `maxSurge` both come to 0 of {replicas} groups, so {REFUSED}");
        report.at_field(update, "maxUnavailable", message).help("Set one of them to 1 or more");
    }
    if let Some(partition) = update.get("partition").filter(|node| node.int().is_some_and(|index| index < 0)) {
        report.at(partition, format!("`partition` is {}, so {REFUSED}", partition.text())).help("Use 0 or more");
    }
}

/// Hundredths of a group.
fn in_hundredths(node: Node, replicas: u64, report: &mut Reporter) -> Option<u64> {
    let share = match node.str() {
        Some(text) => {
            let digits = text.strip_suffix('%').filter(|digits| !digits.starts_with('+'));
            digits.and_then(|digits| digits.parse::<u64>().ok()).filter(|&percent| percent <= 100).map(|p| p * replicas)
        }
        None => u64::try_from(node.int()?).ok().map(|groups| groups.saturating_mul(100)),
    };
    if share.is_none() {
        report
            .at(node, format!("`{}` is {}, so {REFUSED}", node.key(), node.describe()))
            .help("Use a number from 0 without quotes, or a percentage up to `100%`");
    }
    share
}
