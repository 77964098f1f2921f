use super::{REFUSED, SERVICE};
use crate::diagnostic::words::quote;
use crate::document::Lookup;
use crate::kube::name::Shape;
use crate::rules::k8s::server::Server;
use crate::rules::names::DerivedName;
use crate::rules::{Context, Reporter};

rule! {
    /// The name of a Knative Service, or of its revision, is not valid.
    ///
    /// Each is a DNS label that starts with a letter. The template's name must start with the Service's and a `-`.
    ///
    /// ```yaml fails Service
    /// template: {metadata: {name: v2}}
    /// ```
    /// ```yaml passes Service
    /// template: {metadata: {name: embed-v2}}
    /// ```
    id: "knative/name",
    severity: Error,
    gate: Operator,
    follows: "Knative Serving 1.23",
    checks: [Kinds(SERVICE, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    DerivedName { what: "a Service", suffix: "", shape: Shape::Dns1035Label, outcome: REFUSED }.check(cx, report);
    let (server, prefix) = (&mut Server::of_operator(REFUSED, cx, report), format!("{}-", cx.object.name()));
    let mut name = server.field(cx.object.spec().at(&["template", "metadata"]), "name");
    if name.unless_empty().shaped(Shape::Dns1035Label).valid().str().is_some_and(|name| !name.starts_with(&prefix)) {
        name.fail(&format_args!("does not start with {}", quote(&prefix)), "Put that before it, or remove the name");
    }
}
