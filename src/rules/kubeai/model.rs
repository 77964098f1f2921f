use super::KINDS;
use crate::diagnostic::words::{or_list, quote};
use crate::document::{Lookup, Node};
use crate::rules::demands::{in_order, no_repeats};
use crate::rules::k8s::server::Server;
use crate::rules::{Context, Reporter};

rule! {
    /// A KubeAI Model breaks a rule of its CRD.
    ///
    /// Its name has up to 40 characters. Its `url` has a scheme that KubeAI knows; `gs://` and `oss://` need a `cacheProfile`,
    /// which `pvc://` and `ollama://` cannot have. Only vLLM takes adapters. `maxReplicas` needs a
    /// `minReplicas`.
    ///
    /// ```yaml fails Model
    /// url: acme/chat
    /// ```
    /// ```yaml passes Model
    /// url: hf://acme/chat
    /// ```
    id: "kubeai/model",
    severity: Error,
    gate: ApiServer,
    follows: "KubeAI 0.22",
    checks: [Kinds(KINDS, check)],
    denies_in_webhook: false,
}

/// The first four can be cached, and can hold an adapter. The first two need a cache.
const SCHEMES: [&str; 6] = ["gs://", "oss://", "hf://", "s3://", "pvc://", "ollama://"];

fn check(cx: &Context, report: &mut Reporter) {
    let (spec, server) = (cx.object.spec(), &mut Server::of_object(cx, report));
    server.field(cx.object.metadata(), "name").no_longer_than(40);
    in_order(server, spec.get("minReplicas"), spec.get("maxReplicas"));
    // The rule that compares the two cannot be evaluated without it.
    if spec.has("maxReplicas") {
        server.field(spec, "minReplicas").required();
    }
    match (scheme_of(spec, &SCHEMES, server), spec.has("cacheProfile")) {
        (Some(0 | 1), false) => server.field(spec, "url").fail(&"is read only through a cache", "Set `cacheProfile`"),
        (Some(4..), true) => server.field(spec, "cacheProfile").forbidden("with this `url`"),
        _ => {}
    }
    if spec.get("engine").str().is_some_and(|engine| !engine.eq_ignore_ascii_case("VLLM")) {
        server.field(spec, "adapters").forbidden("unless `engine` is `VLLM`");
    }
    for adapter in spec.get("adapters").items() {
        scheme_of(Some(adapter), &SCHEMES[..4], server);
    }
    let fault = |path: &str| (!path.starts_with('/') || path.contains(':')).then_some("is relative, or holds `:`");
    for file in spec.get("files").items() {
        server.field(file, "path").passes(fault, "Use an absolute path without `:`");
    }
    no_repeats(server, "The path", &mut spec.get("files").items().filter_map(|file| file.get("path")));
}

/// Which of `schemes` the `url` of `holder` has. Refuses any other.
fn scheme_of(holder: Option<Node>, schemes: &[&str], server: &mut Server) -> Option<usize> {
    let url = holder.get("url").str()?;
    let found = schemes.iter().position(|scheme| url.starts_with(scheme));
    if found.is_none() {
        let help = format!("Start it with {}", or_list(schemes.iter().map(|scheme| quote(scheme))));
        server.field(holder, "url").fail(&"has no scheme that KubeAI knows", &help);
    }
    found
}
