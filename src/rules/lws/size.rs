use super::{KINDS, REFUSED};
use crate::document::Lookup;
use crate::rules::{Context, Reporter};

rule! {
    /// A LeaderWorkerSet's groups are empty, or add up to too many pods.
    ///
    /// `size` counts the leader, so it is at least 1, and `replicas` × `size` must stay below 2³¹.
    ///
    /// ```yaml fails LeaderWorkerSet
    /// leaderWorkerTemplate: {size: 0}
    /// ```
    /// ```yaml passes LeaderWorkerSet
    /// replicas: 0
    /// ```
    id: "lws/size",
    severity: Error,
    gate: Operator,
    follows: "LeaderWorkerSet 0.10",
    checks: [Kinds(KINDS, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let node = cx.object.spec().at(&["leaderWorkerTemplate", "size"]);
    let Some((node, size)) = node.zip(node.int()) else { return };
    let replicas = cx.object.spec().get("replicas").int().unwrap_or(1);
    if size < 1 {
        report
            .at(node, format!("`size` is {size}, but a group holds at least its leader, so {REFUSED}"))
            .help("Set `size` to 1 or more. To run nothing, set `replicas: 0`");
    } else if replicas.saturating_mul(size) > i32::MAX.into() {
        report
            .at(node, format!("{replicas} groups of {size} are more than {} pods, so {REFUSED}", i32::MAX))
            .help("Lower `replicas` or `size`");
    }
}
