use super::wording::since;
use crate::document::Lookup;
use crate::kube::Operator;
use crate::rules::{Context, Reporter};
use crate::workload::ray::{KINDS, RayCluster};

rule! {
    /// A group has no `rayStartParams`, which the CRDs of KubeRay before 1.4 require.
    ///
    /// This is checked only when the config or a snapshot states such a release, and its CRD was not given.
    ///
    /// ```yaml config
    /// operators: {kuberay: "1.3"}
    /// ```
    /// ```yaml fails
    /// apiVersion: ray.io/v1
    /// kind: RayCluster
    /// metadata: {name: tune}
    /// spec:
    ///   headGroupSpec: {template: {spec: {containers: [{name: ray, image: ray, resources: {limits: {cpu: 2}}}]}}}
    /// ```
    /// ```yaml passes
    /// apiVersion: ray.io/v1
    /// kind: RayCluster
    /// metadata: {name: tune}
    /// spec:
    ///   headGroupSpec:
    ///     rayStartParams: {}
    ///     template: {spec: {containers: [{name: ray, image: ray, resources: {limits: {cpu: 2}}}]}}
    /// ```
    id: "ray/missing-start-params",
    severity: Error,
    gate: ApiServer,
    follows: "the CRDs of KubeRay 1.3",
    checks: [Kinds(KINDS, check)],
    denies_in_webhook: false,
    needs_cluster: true,
}

fn check(cx: &Context, report: &mut Reporter) {
    let site = cx.facts.cluster;
    let Some(release) = site.release_of(Operator::KubeRay).filter(|_| !since(4).holds(cx)) else { return };
    if site.schemas.is_defined(cx.object.group, cx.object.kind_name) {
        return;
    }
    let groups = RayCluster::of(cx.object).into_iter().flat_map(RayCluster::groups);
    for group in groups.filter(|group| !group.node.has("rayStartParams")) {
        let problem = format!("{} has no `rayStartParams`, which KubeRay {release} requires", group.title());
        report
            .at_field(group.node, "rayStartParams", format!("{problem}, so the API server refuses it"))
            .help("Add `rayStartParams: {}`");
    }
}
