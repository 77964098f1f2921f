use super::{KINDS, REFUSED};
use crate::document::Lookup;
use crate::kube::name::Shape;
use crate::rules::demands::exactly_one;
use crate::rules::k8s::server::Server;
use crate::rules::names::DerivedName;
use crate::rules::{Context, Reporter};

rule! {
    /// A KAITO Workspace has nothing to run, or a name or an annotation that is not valid.
    ///
    /// It has no `spec`: `resource`, and one of `inference` and `tuning`, stand at the top. Its name is a DNS label.
    ///
    /// ```yaml fails
    /// apiVersion: kaito.sh/v1beta1
    /// kind: Workspace
    /// metadata: {name: chat}
    /// resource: {instanceType: Standard_NC24ads_A100_v4, labelSelector: {matchLabels: {apps: chat}}}
    /// ```
    /// ```yaml passes
    /// apiVersion: kaito.sh/v1beta1
    /// kind: Workspace
    /// metadata: {name: chat}
    /// resource: {instanceType: Standard_NC24ads_A100_v4, labelSelector: {matchLabels: {apps: chat}}}
    /// inference: {preset: {name: acme/chat}}
    /// ```
    id: "kaito/workspace",
    severity: Error,
    gate: Operator,
    follows: "KAITO 0.12",
    checks: [Kinds(KINDS, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    DerivedName { what: "a Workspace", suffix: "", shape: Shape::DnsLabel, outcome: REFUSED }.check(cx, report);
    let (root, server) = (cx.object.root, &mut Server::of_operator(REFUSED, cx, report));
    // The schema reports a `spec`, which is where they then are.
    if !root.has("spec") {
        exactly_one(server, Some(root), &["inference", "tuning"]);
    }
    let annotations = cx.object.metadata().get("annotations");
    server.field(annotations, "kaito.sh/performance-mode").one_of(&["balanced", "interactivity", "throughput"]);
    if let Some(resource) = root.get("resource").filter(|it| cx.object.version != "v1alpha1" && !it.has("instanceType"))
    {
        server
            .refuse_field(resource, "instanceType", "`resource` has no `instanceType`")
            .doubt("unless the site brings its own nodes")
            .help("Name the type of machine that KAITO should start");
    }
}
