use super::wording::refuse;
use crate::document::Lookup;
use crate::rules::{Context, Reporter};
use crate::workload::ray::{KINDS, RayCluster, start_option};

rule! {
    /// A group has `resources`, and also sets a resource in `rayStartParams`.
    ///
    /// KubeRay refuses `num-cpus`, `num-gpus`, `memory` and `resources` there, even for another resource than those
    /// that the group lists.
    ///
    /// ```yaml fails RayCluster
    /// headGroupSpec: {resources: {ssd: "1"}, rayStartParams: {num-cpus: "0"}}
    /// ```
    /// ```yaml passes RayCluster
    /// headGroupSpec: {resources: {ssd: "1", CPU: "0"}, rayStartParams: {num-cpus: null}}
    /// ```
    id: "ray/resources-twice",
    severity: Error,
    gate: Operator,
    follows: "KubeRay 1.7",
    checks: [Kinds(KINDS, check)],
}

const PARAMS: [&str; 4] = ["num-cpus", "num-gpus", "memory", "resources"];

fn check(cx: &Context, report: &mut Reporter) {
    for group in RayCluster::of(cx.object).into_iter().flat_map(RayCluster::groups) {
        let Some(stated) = group.ray_resources() else { continue };
        let params = || PARAMS.into_iter().filter_map(|name| group.param(name)).filter(|param| param.str().is_some());
        let mut filled = params().filter(|param| param.filled().is_some());
        if let Some(param) = filled.next() {
            let problem = format!("{} has `resources` and the start parameter `{}`", group.title(), param.key());
            let finding = refuse(param, &problem, cx, report);
            finding.help("State every resource in the group's `resources`, as `CPU`, `GPU`, `memory` or a custom name");
            for other in filled.chain([stated]) {
                finding.related(other, "also set here");
            }
            continue;
        }
        // KubeRay lets an empty parameter pass, and overwrites it if the group states that resource.
        for param in params() {
            let is_overwritten = stated.entries().any(|entry| start_option(entry.key()) == param.key());
            let outcome = if is_overwritten { "the group's `resources` overrule it" } else { "`ray start` exits" };
            report
                .at(param, format!("The start parameter `{}` is empty, so {outcome}", param.key()))
                .help("Remove it")
                .warning_if(is_overwritten);
        }
    }
}
