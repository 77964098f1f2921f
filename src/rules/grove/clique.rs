use super::{KINDS, webhook};
use crate::diagnostic::GateId;
use crate::document::{Lookup, Node};
use crate::rules::demands::{no_repeats, set_field};
use crate::rules::graph::{check_dependencies, waiting};
use crate::rules::k8s::server::Server;
use crate::rules::{Context, Reporter};

rule! {
    /// A PodCliqueSet has no cliques, their order cannot be kept, or a pod has a field that Grove does not allow.
    ///
    /// Under `CliqueStartupTypeExplicit`, `startsAfter` names other cliques and forms no cycle. All pods use one
    /// scheduler. None has `nodeName` or `topologySpreadConstraints`, and no container sets a variable twice. A
    /// `topologyConstraint` names a domain under `pack`.
    ///
    /// ```yaml fails PodCliqueSet
    /// template:
    ///   cliqueStartupType: CliqueStartupTypeExplicit
    ///   cliques: {1: {spec: {startsAfter: [worker]}}}
    /// ```
    /// ```yaml passes PodCliqueSet
    /// template:
    ///   cliqueStartupType: CliqueStartupTypeExplicit
    ///   cliques: {1: {spec: {startsAfter: [leader]}}}
    /// ```
    id: "grove/clique",
    severity: Error,
    gate: Operator,
    follows: "Grove 0.1",
    checks: [Kinds(KINDS, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let (server, set) = (&mut webhook(cx, report), cx.object.spec().get("template"));
    let cliques = server.field(set, "cliques").required().valid().items();
    if set.get("cliqueStartupType").str() == Some("CliqueStartupTypeExplicit") {
        let order: Vec<_> = cliques.clone().map(|it| waiting(it, it.at(&["spec", "startsAfter"]))).collect();
        check_dependencies(&order, "clique", server);
    }
    let holders = set.into_iter().chain(cliques.clone()).chain(set.get("podCliqueScalingGroups").items());
    for constraint in holders.filter_map(|holder| holder.get("topologyConstraint")).filter(|it| it.is_map()) {
        check_topology(constraint, &mut server.with_outcome(GateId::ApiServer, "the API server refuses it"));
    }
    let pods = || cliques.clone().filter_map(|clique| clique.at(&["spec", "podSpec"]));
    for pod in pods() {
        server.field(pod, "nodeName").unless_empty().forbidden("in a clique");
        if let Some(constraints) = set_field(pod, "topologySpreadConstraints") {
            server.value(constraints).forbidden("in a clique");
        }
        for container in pod.get("containers").items().chain(pod.get("initContainers").items()) {
            no_repeats(server, "The variable", &mut container.get("env").items().filter_map(|it| it.get("name")));
        }
    }
    let mut named = pods().filter_map(|pod| pod.get("schedulerName")).filter(|name| name.filled().is_some());
    let Some(first) = named.next() else { return };
    let other = named.find(|name| name.text() != first.text());
    if other.is_some() || pods().any(|pod| pod.get("schedulerName").filled().is_none()) {
        // A clique that names none gets the site's default, which may be this one.
        server
            .refuse(other.unwrap_or(first), "The cliques differ in `schedulerName`")
            .help("Give every clique the same scheduler")
            .warning_if(other.is_none());
    }
}

fn check_topology(constraint: Node, server: &mut Server) {
    if let Some(domain) = constraint.get("packDomain") {
        server
            .refuse_key(domain, "`packDomain` is not allowed in a new PodCliqueSet")
            .doubt("unless the cluster's Grove is an older one")
            .help("Write the domain as `pack.required`");
    } else if let Some(pack) = server.field(constraint, "pack").required().valid()
        && !pack.has("preferred")
    {
        server.field(pack, "required").required();
    }
}
