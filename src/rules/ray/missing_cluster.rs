use super::wording::refuse_field;
use crate::document::{Lookup, Node};
use crate::rules::{Context, Reporter};
use crate::workload::ray::{KINDS, RayJob};

rule! {
    /// A Ray object neither describes a cluster nor selects one.
    ///
    /// A job needs a `rayClusterSpec`, or a `clusterSelector` with the key `ray.io/cluster`; no other key selects.
    ///
    /// ```yaml fails RayJob
    /// clusterSelector: {name: workbench}
    /// ```
    /// ```yaml passes RayJob
    /// {clusterSelector: {ray.io/cluster: workbench}, rayClusterSpec: null}
    /// ```
    id: "ray/missing-cluster",
    severity: Error,
    gate: Operator,
    follows: "KubeRay 1.7",
    checks: [Kinds(KINDS, check)],
}

const SELECTOR_KEY: &str = "ray.io/cluster";

fn check(cx: &Context, report: &mut Reporter) {
    if cx.object.spec().is_none() {
        refuse_field((cx.object.root, "spec"), &format!("The {} has no `spec`", cx.object.kind_name), cx, report)
            .help("Describe its cluster under `spec`");
    }
    let Some(job) = RayJob::of(cx.object) else { return };
    let is_selector_readable = job.get("clusterSelector").is_none_or(Node::is_map);
    match job.selector() {
        Some(selector) if selector.get(SELECTOR_KEY).filled().is_none() => {
            let problem = format!("`clusterSelector` names no cluster under `{SELECTOR_KEY}`");
            refuse_field((selector, SELECTOR_KEY), &problem, cx, report)
                .help(format!("Write `{SELECTOR_KEY}: <the RayCluster's name>`"));
        }
        None if is_selector_readable && !job.node.has("rayClusterSpec") => {
            refuse_field((job.node, "rayClusterSpec"), "The job has no cluster to run on", cx, report)
                .help("Add a `rayClusterSpec`, or a `clusterSelector` for a cluster that exists");
        }
        _ => {}
    }
}
