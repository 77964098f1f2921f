use std::collections::BTreeSet;

use crate::diagnostic::GateId;
use crate::document::{Lookup, Node};
use crate::kube::Kind;
use crate::rules::graph::{check_dependencies, refuse_unknown, waiting};
use crate::rules::k8s::server::Server;
use crate::rules::{Context, Reporter};
use crate::workload::rbg::pattern;

rule! {
    /// A role depends on one that does not exist or on itself, or does not have exactly one template.
    ///
    /// A role has one pattern, and in it a `template` or a `templateRef` that names one of `roleTemplates`.
    ///
    /// ```yaml fails RoleBasedGroup
    /// roles: {0: {dependencies: [prefill]}}
    /// ```
    /// ```yaml passes RoleBasedGroup
    /// roles: {0: {dependencies: [decode]}}
    /// ```
    id: "rbg/role",
    severity: Error,
    gate: Operator,
    follows: "RBG 0.7",
    checks: [Kinds(&[Kind::RoleBasedGroup], check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let (server, spec) = (&mut Server::of_operator("its controller makes no pods", cx, report), cx.object.spec());
    let roles = spec.get("roles").items();
    check_dependencies(
        &roles.clone().map(|role| waiting(role, role.get("dependencies"))).collect::<Vec<_>>(),
        "role",
        server,
    );
    let shared: BTreeSet<_> = spec.get("roleTemplates").items().filter_map(|it| it.get("name").str()).collect();
    for name in roles.clone().filter_map(|role| pattern(role).at(&["templateRef", "name"])) {
        if !shared.contains(name.text()) {
            refuse_unknown(name, "role template", name.text(), &mut shared.iter().copied(), server);
        }
    }
    let server = &mut server.with_outcome(GateId::ApiServer, "the API server refuses it");
    roles.for_each(|role| check_by_definition(role, server));
}

fn check_by_definition(role: Node, server: &mut Server) {
    const TEMPLATES: [&str; 2] = ["template", "templateRef"];
    if server.cx.object.version != "v1alpha1" {
        server.at_most_one(role, &["standalonePattern", "leaderWorkerPattern"]);
        server.at_most_one(pattern(role), &TEMPLATES);
        return;
    }
    match role.at(&["workload", "kind"]).str() {
        Some("InstanceSet") => server.field(role, "templateRef").forbidden("for an InstanceSet"),
        Some("LeaderWorkerSet") if role.has("templateRef") => {
            server.field(role, "templateRef").forbidden("for a LeaderWorkerSet")
        }
        _ => drop(server.exactly_one(role, &TEMPLATES)),
    }
}
