use super::{KINDS, webhook};
use crate::document::Lookup;
use crate::rules::demands::no_repeats;
use crate::rules::graph::{check_dependencies, waiting};
use crate::rules::{Context, Reporter};

rule! {
    /// A PodCliqueSet has no cliques, their order cannot be kept, or a pod has a field that Grove does not allow.
    ///
    /// Under `CliqueStartupTypeExplicit`, `startsAfter` names other cliques and forms no cycle. All pods use one
    /// scheduler. None has `nodeName` or `topologySpreadConstraints`, and no container sets a variable twice.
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
    let pods = || cliques.clone().filter_map(|clique| clique.at(&["spec", "podSpec"]));
    for pod in pods() {
        server.field(pod, "nodeName").unless_empty().forbidden("in a clique");
        server.field(pod, "topologySpreadConstraints").forbidden("in a clique");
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
