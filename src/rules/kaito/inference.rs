use super::{KINDS, PRESET_PODS, REFUSED};
use crate::document::Lookup;
use crate::rules::demands::{exactly_one, no_repeats};
use crate::rules::k8s::server::Server;
use crate::rules::{Context, Reporter};

rule! {
    /// A KAITO Workspace's `inference` is not valid.
    ///
    /// It has a `preset` or a pod `template`, not both. It takes up to ten adapters with names of their own, and under vLLM,
    /// the default runtime, they have no `strength`.
    ///
    /// ```yaml fails
    /// apiVersion: kaito.sh/v1beta1
    /// kind: Workspace
    /// metadata: {name: chat}
    /// resource: {instanceType: Standard_NC24ads_A100_v4, labelSelector: {matchLabels: {apps: chat}}}
    /// inference: {preset: {name: acme/chat}, adapters: [{source: {name: sql, image: sql:1}, strength: "0.5"}]}
    /// ```
    /// ```yaml passes
    /// apiVersion: kaito.sh/v1beta1
    /// kind: Workspace
    /// metadata: {name: chat}
    /// resource: {instanceType: Standard_NC24ads_A100_v4, labelSelector: {matchLabels: {apps: chat}}}
    /// inference: {preset: {name: acme/chat}, adapters: [{source: {name: sql, image: sql:1}}]}
    /// ```
    id: "kaito/inference",
    severity: Error,
    gate: Operator,
    follows: "KAITO 0.12",
    checks: [Kinds(KINDS, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let (inference, server) = (cx.object.root.get("inference"), &mut Server::of_operator(REFUSED, cx, report));
    exactly_one(server, inference, &["preset", "template"]);
    let adapters = server.field(inference, "adapters").no_more_items_than(10).valid().items();
    no_repeats(server, "The adapter", &mut adapters.clone().filter_map(|adapter| adapter.at(&["source", "name"])));
    if !inference.has("preset") {
        return;
    }
    server.report.unchecked(PRESET_PODS);
    if cx.object.annotation("kaito.sh/runtime").str() != Some("transformers") {
        for strength in adapters.filter_map(|adapter| adapter.get("strength")) {
            server
                .refuse_key(strength, "vLLM takes no `strength` for an adapter")
                .help("Remove it, or set the annotation `kaito.sh/runtime: transformers`")
                // The webhook of that version was not read.
                .warning_if(cx.object.version == "v1alpha1");
        }
    }
}
