use crate::diagnostic::words::{or_list, quote};
use crate::document::{Lookup, Node};
use crate::kube::Kind;
use crate::rules::{Context, Reporter};
use crate::workload::ray::{KINDS, RayCluster, RayJob};

rule! {
    /// `managedBy` names a controller that KubeRay's CRDs do not allow.
    ///
    /// Only KubeRay itself and MultiKueue may manage a Ray object.
    ///
    /// ```yaml fails RayCluster
    /// managedBy: argocd
    /// ```
    /// ```yaml passes RayCluster
    /// managedBy: ray.io/kuberay-operator
    /// ```
    id: "ray/managed-by",
    severity: Error,
    gate: ApiServer,
    follows: "the CRDs of KubeRay 1.7",
    checks: [Kinds(KINDS, check)],
}

const CONTROLLERS: [&str; 2] = ["ray.io/kuberay-operator", "kueue.x-k8s.io/multikueue"];

fn check(cx: &Context, report: &mut Reporter) {
    let service = if cx.object.is(Kind::RayService) { cx.object.spec() } else { None };
    let holders = [service, RayJob::of(cx.object).map(|job| job.node), RayCluster::of(cx.object).map(|c| c.node)];
    let is_foreign = |field: &Node| field.str().is_some_and(|controller| !CONTROLLERS.contains(&controller));
    for field in holders.into_iter().filter_map(|holder| holder.get("managedBy")).filter(is_foreign) {
        report
            .at(field, format!("{} may not manage a Ray object, so the API server refuses it", field.describe()))
            .help(format!("Write {}, or leave it out", or_list(CONTROLLERS.map(quote))));
    }
}
