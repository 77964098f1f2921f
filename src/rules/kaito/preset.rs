use super::{KINDS, REFUSED};
use crate::diagnostic::words::{closest, quote};
use crate::document::{Lookup, Node};
use crate::kube::Operator;
use crate::rules::demands::set_field;
use crate::rules::k8s::server::Server;
use crate::rules::{Context, Reporter};

rule! {
    /// A KAITO Workspace names a preset that does not exist, or a gated model without a secret.
    ///
    /// A preset is built in, or is a Hugging Face model written as `owner/model`. The built-in ones change with each
    /// release, so an unknown name is a warning, unless only its punctuation is wrong or `operators` pins the release that
    /// willrun follows. Meta's Llama models need `presetOptions.modelAccessSecret`.
    ///
    /// ```yaml fails
    /// apiVersion: kaito.sh/v1beta1
    /// kind: Workspace
    /// metadata: {name: chat}
    /// resource: {instanceType: Standard_NC24ads_A100_v4, labelSelector: {matchLabels: {apps: chat}}}
    /// inference: {preset: {name: phi4}}
    /// ```
    /// ```yaml passes
    /// apiVersion: kaito.sh/v1beta1
    /// kind: Workspace
    /// metadata: {name: chat}
    /// resource: {instanceType: Standard_NC24ads_A100_v4, labelSelector: {matchLabels: {apps: chat}}}
    /// inference: {preset: {name: phi-4}}
    /// ```
    id: "kaito/preset",
    severity: Error,
    gate: Operator,
    follows: "KAITO 0.12",
    checks: [Kinds(KINDS, check)],
}

const BUILT_IN: &str = "deepseek-r1-0528 deepseek-r1-distill-llama-8b deepseek-r1-distill-qwen-14b deepseek-v3-0324 \
    gemma-3-4b-instruct gemma-3-27b-instruct gpt-oss-20b gpt-oss-120b llama-3.1-8b-instruct llama-3.3-70b-instruct \
    ministral-3-3b-instruct ministral-3-8b-instruct ministral-3-14b-instruct mistral-7b mistral-7b-instruct \
    mistral-large-3-675b-instruct phi-3-medium-4k-instruct phi-3-medium-128k-instruct phi-3-mini-4k-instruct \
    phi-3-mini-128k-instruct phi-3.5-mini-instruct phi-4 phi-4-mini-instruct qwen2.5-coder-7b-instruct \
    qwen2.5-coder-32b-instruct";
const GATED: [&str; 2] = ["llama-3.1-8b-instruct", "llama-3.3-70b-instruct"];

fn check(cx: &Context, report: &mut Reporter) {
    for key in ["inference", "tuning"] {
        let preset = cx.object.root.at(&[key, "preset"]);
        let Some((preset, name)) = preset.zip(preset.get("name").filter(|name| name.str().is_some())) else { continue };
        check_name(name, &mut Server::of_operator(REFUSED, cx, report));
        if key == "inference" {
            check_secret(preset, name, &mut Server::of_operator("KAITO cannot download it", cx, report));
        }
    }
}

fn check_name(name: Node, server: &mut Server) {
    let text = name.text().to_ascii_lowercase();
    let is_on_hub = text.split_once('/').is_some_and(|(owner, model)| !owner.is_empty() && !model.is_empty());
    if is_on_hub || BUILT_IN.split(' ').any(|known| known == text) {
        return;
    }
    let bare = |text: &str| text.replace(['-', '_', '.', ' '], "");
    let same = BUILT_IN.split(' ').find(|known| bare(known) == bare(&text));
    let is_pinned = server.cx.facts.cluster.release_of(Operator::Kaito) == Operator::Kaito.followed();
    let finding = server.refuse(name, format_args!("{} is no built-in preset, and not `owner/model`", name.describe()));
    match same.or_else(|| closest(&text, BUILT_IN.split(' '))) {
        Some(meant) => finding.help(format!("Did you mean {}?", quote(meant))),
        None => finding.help("Write the model's Hugging Face name, as `owner/model`"),
    };
    if same.is_none() && !is_pinned && !text.is_empty() && !text.contains('/') {
        finding.doubt("unless the cluster's release has this preset");
    }
}

fn check_secret(preset: Node, name: Node, server: &mut Server) {
    let (text, options) = (name.text().to_ascii_lowercase(), preset.get("presetOptions"));
    if !GATED.contains(&text.trim_start_matches("meta-llama/")) || set_field(options, "modelAccessSecret").is_some() {
        return;
    }
    // An image of the user's, or one of KAITO's annotations, can name another source of the weights.
    let mut annotations = server.cx.object.metadata().get("annotations").entries();
    let may_be_local = options.has("image") || annotations.any(|entry| entry.key().contains("kaito."));
    let finding = server.refuse(name, format_args!("{} is gated and has no `modelAccessSecret`", name.describe()));
    finding.help("Name a Secret that holds `HF_TOKEN` in `presetOptions.modelAccessSecret`");
    if may_be_local {
        finding.doubt("unless its weights come from elsewhere");
    }
}
