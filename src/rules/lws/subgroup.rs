use super::{KINDS, REFUSED};
use crate::document::Lookup;
use crate::rules::{Context, Reporter};

rule! {
    /// A LeaderWorkerSet's groups cannot be cut into subgroups of this size.
    ///
    /// `subGroupSize` must divide `size`, or `size` less the leader. With `LeaderExcluded` it must divide the latter.
    ///
    /// ```yaml fails LeaderWorkerSet
    /// leaderWorkerTemplate: {size: 8, subGroupPolicy: {subGroupSize: 3}}
    /// ```
    /// ```yaml passes LeaderWorkerSet
    /// leaderWorkerTemplate: {size: 8, subGroupPolicy: {subGroupSize: 4}}
    /// ```
    id: "lws/subgroup",
    severity: Error,
    gate: Operator,
    follows: "LeaderWorkerSet 0.10",
    checks: [Kinds(KINDS, check)],
}

const EXCLUSIVE_TOPOLOGY: &str = "leaderworkerset.sigs.k8s.io/subgroup-exclusive-topology";

fn check(cx: &Context, report: &mut Reporter) {
    let group = cx.object.spec().get("leaderWorkerTemplate");
    let Some(policy) = group.get("subGroupPolicy") else {
        if let Some(annotation) = cx.object.annotation(EXCLUSIVE_TOPOLOGY) {
            report
                .at_key(annotation, format!("This annotation places subgroups, but there are none, so {REFUSED}"))
                .help("Set `leaderWorkerTemplate.subGroupPolicy.subGroupSize`, or remove the annotation");
        }
        return;
    };
    let Some(size) = group.get("size").map_or(Some(1), Lookup::int).filter(|&size| size >= 1) else { return };
    let is_leader_excluded = policy.get("subGroupPolicyType").str() == Some("LeaderExcluded");
    let problem = match policy.get("subGroupSize").int() {
        None => "is missing".to_owned(),
        Some(each) if each < 1 || each > size => format!("is {each}, not from 1 to the group's size of {size}"),
        Some(each) if (size - 1) % each == 0 => return,
        Some(each) if is_leader_excluded => format!("is {each}, which does not divide the {} workers", size - 1),
        Some(each) if size % each != 0 => format!("is {each}, which divides neither {size} nor {}", size - 1),
        Some(_) => return,
    };
    let divided = if is_leader_excluded { "`size` less 1" } else { "`size`, or `size` less 1" };
    report
        .at_field(policy, "subGroupSize", format!("`subGroupSize` {problem}, so {REFUSED}"))
        .help(format!("Use a number that divides {divided}"));
}
