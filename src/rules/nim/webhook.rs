use super::{KINDS, STORES, specs};
use crate::document::{Lookup, Node};
use crate::rules::demands::{only_one, set_field};
use crate::rules::k8s::server::Server;
use crate::rules::{Context, Reporter};

rule! {
    /// A NIMService is incomplete or ambiguous in a way that the operator's webhook refuses.
    ///
    /// The operator's chart leaves the webhook off, so this is a warning. Without it, the service does not run as it is written.
    ///
    /// ```yaml fails NIMService
    /// metrics: {enabled: true}
    /// ```
    /// ```yaml passes NIMService
    /// metrics: {enabled: true, serviceMonitor: {interval: 30s}}
    /// ```
    id: "nim/webhook",
    severity: Warning,
    gate: Operator,
    follows: "NIM Operator 3.1",
    checks: [Kinds(KINDS, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let server = &mut Server::of_operator("the NIM Operator's webhook refuses it, where that is on", cx, report);
    specs(cx).for_each(|spec| check_service(Some(spec), server));
}

fn check_service(spec: Option<Node>, server: &mut Server) {
    only_one(server, spec.get("storage"), &STORES);
    for (holder, key) in [(spec, "authSecret"), (spec.get("image"), "repository"), (spec.get("image"), "tag")] {
        if holder.get(key).str() == Some("") {
            server.field(holder, key).required();
        }
    }
    server.field(spec.get("resources"), "claims").forbidden("here, as `draResources` is for that");
    for (switch, needed) in [("scale", "hpa"), ("metrics", "serviceMonitor")] {
        if spec.at(&[switch, "enabled"]).is_true() {
            server.field(spec.get(switch), needed).required();
        }
    }
    if spec.get("inferencePlatform").str() == Some("kserve") {
        server.field(spec, "multiNode").forbidden("on KServe");
    }
    let router = spec.at(&["expose", "router"]);
    if ["ingress", "gateway"].iter().any(|key| set_field(router, key).is_some()) {
        server.field(router, "hostDomainName").required();
    }
}
