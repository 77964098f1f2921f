use super::wording::{refuse, since};
use crate::rules::{Context, Reporter};
use crate::workload::ray::{KINDS, RayCluster};

rule! {
    /// A group sets `labels` in `rayStartParams`.
    ///
    /// KubeRay makes that parameter from the group's own `labels`, and refuses one that is written, even empty.
    ///
    /// ```yaml fails RayCluster
    /// headGroupSpec: {rayStartParams: {labels: "disk=ssd"}}
    /// ```
    /// ```yaml passes RayCluster
    /// headGroupSpec: {labels: {disk: ssd}}
    /// ```
    id: "ray/labels-param",
    severity: Error,
    gate: Operator,
    follows: "KubeRay 1.7",
    checks: [Kinds(KINDS, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    for group in RayCluster::of(cx.object).into_iter().flat_map(RayCluster::groups) {
        if let Some(param) = group.param("labels") {
            since(5).check(cx, report, |report| {
                refuse(param, &format!("{} has the start parameter `labels`", group.title()), cx, report)
                    .help("Move them to a `labels` map beside `rayStartParams`");
            });
        }
    }
}
