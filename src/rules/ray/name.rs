use super::wording::refusal;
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

fn check(cx: &Context, report: &mut Reporter) {
    let suffix = &[generated_suffix(cx.object), "-serve-svc"].concat();
    DerivedName { what: "a Service", suffix, shape: Shape::Dns1035Label, outcome: refusal(cx) }.check(cx, report);
}
