use super::wording::{refuse, refuse_below, since};
use crate::document::Lookup;
use crate::rules::{Context, Reporter};
use crate::workload::ray::{KINDS, RayCluster, RayGroup};

rule! {
    /// A worker group's counts contradict each other.
    ///
    /// KubeRay refuses a negative bound, and a `minReplicas` above `maxReplicas`. It moves `replicas` between the two
    /// without a word, even with the autoscaler off; that is a warning.
    ///
    /// ```yaml fails RayCluster
    /// workerGroupSpecs:
    /// - {groupName: cpu, minReplicas: 4, maxReplicas: 2,
    ///    resources: {CPU: "4"}, template: {spec: {containers: [{name: ray, image: ray}]}}}
    /// ```
    /// ```yaml passes RayCluster
    /// workerGroupSpecs:
    /// - {groupName: cpu, minReplicas: 2, maxReplicas: 4,
    ///    resources: {CPU: "4"}, template: {spec: {containers: [{name: ray, image: ray}]}}}
    /// ```
    id: "ray/replicas",
    severity: Error,
    gate: Operator,
    follows: "KubeRay 1.7",
    checks: [Kinds(KINDS, check)],
}

fn check<'a>(cx: &Context<'a>, report: &mut Reporter) {
    let Some(cluster) = RayCluster::of(cx.object) else { return };
    let total = |bound: fn(RayGroup<'a>) -> i64| {
        cluster.workers().fold(0_i64, |sum, group| sum.saturating_add(bound(group) * group.hosts()))
    };
    let mut totals_clash = None;
    for group in cluster.workers() {
        check_bounds(group, cx, report);
        if let Some(hosts) = group.get("numOfHosts")
            && group.hosts() < 1
        {
            let has_no_room = || total(RayGroup::max_replicas) < total(RayGroup::min_replicas).max(0);
            let is_fatal = group.hosts() < 0 && cluster.autoscales() && *totals_clash.get_or_insert_with(has_no_room);
            let outcome = if is_fatal { "Ray's autoscaler exits" } else { "it may get no pods" };
            report
                .at(hosts, format!("{} has {} hosts in each replica, so {outcome}", group.title(), hosts.text()))
                .help("Set `numOfHosts` to 1 or more")
                .warning_if(!is_fatal);
        }
    }
}

fn check_bounds(group: RayGroup, cx: &Context, report: &mut Reporter) {
    let (min, max) = (group.min_replicas(), group.max_replicas());
    if min < 0 || max < 0 {
        since(6).check(cx, report, |report| {
            ["minReplicas", "maxReplicas"].into_iter().for_each(|bound| refuse_below(0, group.get(bound), cx, report));
        });
    } else if let Some((least, most)) = group.get("minReplicas").zip(group.get("maxReplicas"))
        && min > max
    {
        since(6).check(cx, report, |report| {
            refuse(least, &format!("{} has `minReplicas` {min} above `maxReplicas` {max}", group.title()), cx, report)
                .help("Lower the minimum, or raise the maximum")
                .related(most, "the maximum");
        });
    } else if let Some((node, replicas)) = group.get("replicas").and_then(|node| Some((node, node.int()?)))
        && !(min..=max).contains(&replicas)
    {
        let (bound, started) = if replicas < min { ("minReplicas", min) } else { ("maxReplicas", max) };
        let message = format!("`replicas` is {replicas}, but `{bound}` is {started}, so KubeRay starts {started}");
        report
            .at(node, message)
            .help(format!("Set `replicas` to {started}, or change `{bound}`"))
            .warning()
            .replacement(format!("Write {started}"), false, node, started.to_string());
    }
}
