use super::{KINDS, specs};
use crate::document::{Lookup, Node};
use crate::rules::demands::{exactly_one, in_order, only_one, set_field};
use crate::rules::k8s::server::Server;
use crate::rules::{Context, Reporter};

rule! {
    /// A NIMService has fields that cannot stand together.
    ///
    /// With `scale.enabled` it has no `replicas` and no `multiNode`. A router has a `gateway` or an `ingress`, and each of
    /// `draResources` has one source. The HPA's minimum may not be above its maximum.
    ///
    /// ```yaml fails NIMService
    /// scale: {enabled: true, hpa: {maxReplicas: 4}}
    /// ```
    /// ```yaml passes NIMService
    /// {replicas: null, scale: {enabled: true, hpa: {maxReplicas: 4}}}
    /// ```
    id: "nim/clashing-fields",
    severity: Error,
    gate: ApiServer,
    follows: "NIM Operator 3.1",
    checks: [Kinds(KINDS, check)],
    denies_in_webhook: false,
}

fn check(cx: &Context, report: &mut Reporter) {
    specs(cx).for_each(|spec| check_service(spec, &mut Server::of_object(cx, report)));
}

fn check_service(spec: Node, server: &mut Server) {
    if spec.at(&["scale", "enabled"]).is_true() {
        for key in ["replicas", "multiNode"] {
            server.field(spec, key).forbidden("when `scale.enabled` is true");
        }
        let hpa = spec.at(&["scale", "hpa"]);
        if spec.get("inferencePlatform").str() != Some("kserve") {
            in_order(&mut server.later("autoscalers"), hpa.get("minReplicas"), hpa.get("maxReplicas"));
        }
    }
    let router = spec.at(&["expose", "router"]);
    if spec.at(&["expose", "ingress", "enabled"]).is_true() {
        server.field(router, "ingress").forbidden("when `expose.ingress` is enabled");
    }
    only_one(server, router, &["gateway", "ingress"]);
    only_one(server, router.get("eppConfig"), &["configMapRef", "config"]);
    only_one(server, spec.get("multiNode"), &["mpi", "ray"]);
    let domain = spec.at(&["multiNode", "computeDomain"]);
    match domain.get("create").is_true() {
        true => server.field(domain, "name").forbidden("when `create` is true"),
        false => drop(server.field(domain, "name").required()),
    }
    for resource in spec.get("draResources").items() {
        exactly_one(server, Some(resource), &["resourceClaimName", "resourceClaimTemplateName", "claimCreationSpec"]);
        let devices = resource.at(&["claimCreationSpec", "devices"]).items();
        for device in devices.filter(|&device| set_field(device, "celExpressions").is_some()) {
            for key in ["attributeSelectors", "capacitySelectors"] {
                server.field(device, key).forbidden("beside `celExpressions`");
            }
        }
    }
}
