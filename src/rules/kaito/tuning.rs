use super::{KINDS, PRESET_PODS, REFUSED};
use crate::document::Lookup;
use crate::rules::demands::{exactly_one, set_field};
use crate::rules::k8s::server::Server;
use crate::rules::{Context, Reporter};

rule! {
    /// A KAITO Workspace's `tuning` is not valid.
    ///
    /// Tuning runs on one node, from a `preset`, by the method `lora` or `qlora`. It has one input and one output, and an output
    /// image needs a secret to push it.
    ///
    /// ```yaml fails
    /// apiVersion: kaito.sh/v1beta1
    /// kind: Workspace
    /// metadata: {name: chat}
    /// resource: {instanceType: Standard_NC24ads_A100_v4, labelSelector: {matchLabels: {apps: chat}}}
    /// tuning: {preset: {name: acme/chat}, method: lora, input: {image: data:1}, output: {image: sql:1}}
    /// ```
    /// ```yaml passes
    /// apiVersion: kaito.sh/v1beta1
    /// kind: Workspace
    /// metadata: {name: chat}
    /// resource: {instanceType: Standard_NC24ads_A100_v4, labelSelector: {matchLabels: {apps: chat}}}
    /// tuning: {preset: {name: acme/chat}, method: lora, input: {image: data:1}, output: {image: sql:1, imagePushSecret: push}}
    /// ```
    id: "kaito/tuning",
    severity: Error,
    gate: Operator,
    follows: "KAITO 0.12",
    checks: [Kinds(KINDS, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let Some(tuning) = cx.object.root.get("tuning") else { return };
    report.unchecked(PRESET_PODS);
    let (resource, server) = (cx.object.root.get("resource"), &mut Server::of_operator(REFUSED, cx, report));
    if resource.get("count").int() > Some(1) {
        server.field(resource, "count").fail(&"is more than the one node that tuning runs on", "Use 1");
    }
    server.field(resource, "partition").forbidden("in tuning");
    server.field(tuning, "preset").required();
    let fault = |text: &str| {
        (!["lora", "qlora"].iter().any(|it| it.eq_ignore_ascii_case(text))).then_some("is not `lora` or `qlora`")
    };
    server.field(tuning, "method").required().passes(fault, "Use `lora` or `qlora`");
    exactly_one(server, tuning.get("input"), &["urls", "image", "volumeSource"]);
    let output = tuning.get("output");
    if exactly_one(server, output, &["image", "volumeSource"]).is_none() && set_field(output, "image").is_some() {
        server.field(output, "imagePushSecret").required();
    }
}
