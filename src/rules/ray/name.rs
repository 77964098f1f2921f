use super::wording::{refusal, since};
use crate::kube::name::Shape;
use crate::rules::names::DerivedName;
use crate::rules::{Context, Reporter};
use crate::workload::ray::{KINDS, generated_suffix};

rule! {
    /// A Ray object's name cannot begin the names of its Services.
    ///
    /// It must start with a letter and have no dot. A RayCluster's has at most 53 characters, a RayJob's or a
    /// RayService's 47, and a RayCronJob's 36.
    ///
    /// ```yaml fails
    /// apiVersion: ray.io/v1
    /// kind: RayJob
    /// metadata: {name: llama-3.1}
    /// spec: {entrypoint: python tune.py, clusterSelector: {ray.io/cluster: workbench}}
    /// ```
    /// ```yaml passes
    /// apiVersion: ray.io/v1
    /// kind: RayJob
    /// metadata: {name: llama-3-1}
    /// spec: {entrypoint: python tune.py, clusterSelector: {ray.io/cluster: workbench}}
    /// ```
    id: "ray/name",
    severity: Error,
    gate: Operator,
    follows: "KubeRay 1.7",
    checks: [Kinds(KINDS, check)],
}

/// What is left of 50 characters by `-raycluster-xxxxx-head-svc`.
const LONGEST_UNCUT: usize = 24;

fn check(cx: &Context, report: &mut Reporter) {
    let suffix = &[generated_suffix(cx.object), "-serve-svc"].concat();
    let service = DerivedName { what: "a Service", suffix, shape: Shape::Dns1035Label, outcome: refusal(cx) };
    let name = cx.object.name();
    // Older releases cut a long name at its front and replace a leading digit, but keep a dot.
    if name.contains('.') && name.len() <= LONGEST_UNCUT {
        service.check(cx, report);
    } else {
        since(4).check(cx, report, |report| _ = service.check(cx, report));
    }
}
