use super::wording::{if_filled, refuse, since};
use crate::diagnostic::words::{or_list, quote};
use crate::document::Lookup;
use crate::kube::Kind;
use crate::rules::operator::service_name;
use crate::rules::{Context, Reporter};
use crate::workload::ray::{KINDS, RayCluster};

rule! {
    /// The head's Service cannot be made as it is described.
    ///
    /// KubeRay creates it before any pod. In a RayService it may not be given a name, as each upgrade makes another.
    ///
    /// ```yaml fails RayService
    /// rayClusterConfig: {headGroupSpec: {headService: {metadata: {name: chat-head}}}}
    /// ```
    /// ```yaml passes RayService
    /// rayClusterConfig: {headGroupSpec: {serviceType: NodePort}}
    /// ```
    id: "ray/head-service",
    severity: Error,
    gate: Operator,
    follows: "KubeRay 1.7 and kube-apiserver 1.34",
    checks: [Kinds(KINDS, check)],
}

const TYPES: [&str; 4] = ["ClusterIP", "NodePort", "LoadBalancer", "ExternalName"];

fn check(cx: &Context, report: &mut Reporter) {
    let Some(head) = RayCluster::started_by(cx.object).and_then(RayCluster::head) else { return };
    let shape = service_name(cx);
    let service = head.get("headService");
    if let Some(name) = if_filled(service.at(&["metadata", "name"])) {
        if cx.object.is(Kind::RayService) {
            since(3).check(cx, report, |report| {
                refuse(name, "The head Service of a RayService has a name", cx, report).help("Remove the name");
            });
        } else if let Err(fault) = shape.check(name.text()) {
            refuse(name, &format!("The Service name {} {fault}", name.describe()), cx, report).help(shape.help());
        }
    }
    let kind = if_filled(service.at(&["spec", "type"])).or(if_filled(head.get("serviceType")));
    if let Some(kind) = kind.filter(|kind| !TYPES.contains(&kind.text())) {
        refuse(kind, &format!("{} is no type of Service", kind.describe()), cx, report)
            .help(format!("Write {}", or_list(TYPES.map(quote))));
    }
}
