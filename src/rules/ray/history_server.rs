use super::wording::{has_readable_names, refuse_field};
use crate::diagnostic::words::{and_list, or_list, quote};
use crate::document::{Lookup, Node};
use crate::rules::{Context, Reporter};
use crate::workload::ray::{KINDS, RayCluster};

rule! {
    /// The history collector lacks its image, or the variables of its storage.
    ///
    /// `STORAGE_BACKEND` must be a literal value. `GCS` needs `GCS_BUCKET`; `S3` needs `S3_REGION`; `ALIYUNOSS` needs
    /// `OSS_BUCKET`, `OSS_ENDPOINT` and `OSS_REGION`; `AZUREBLOB` needs a connection string or an account URL.
    ///
    /// ```yaml config
    /// featureGates: {kuberay: {RayClusterHistoryServer: true}}
    /// ```
    /// ```yaml fails RayCluster
    /// historyServerOptions:
    ///   collectorOptions: {image: collector, env: [{name: STORAGE_BACKEND, value: s3}]}
    /// ```
    /// ```yaml passes RayCluster
    /// historyServerOptions:
    ///   collectorOptions:
    ///     image: collector
    ///     env: [{name: STORAGE_BACKEND, value: s3}, {name: S3_REGION, value: eu-west-1}]
    /// ```
    id: "ray/history-server",
    severity: Error,
    gate: Operator,
    follows: "KubeRay 1.7",
    checks: [Kinds(KINDS, check)],
}

const AZURE_STRING: &str = "AZURE_STORAGE_CONNECTION_STRING";
const AZURE_URL: &str = "AZURE_STORAGE_ACCOUNT_URL";

fn check(cx: &Context, report: &mut Reporter) {
    let Some(options) = RayCluster::of(cx.object).and_then(|c| c.get("historyServerOptions")) else { return };
    let Some(collector) = options.get("collectorOptions") else {
        refuse_field((options, "collectorOptions"), "`historyServerOptions` has no `collectorOptions`", cx, report)
            .help("Add them, with an `image` and the variable `STORAGE_BACKEND`");
        return;
    };
    if collector.get("image").filled().is_none() {
        refuse_field((collector, "image"), "The history collector has no image", cx, report).help("Set `image`");
    }
    if let Some(missing) = missing_variables(collector)
        && has_readable_names(collector.get("env"), "name")
    {
        refuse_field((collector, "env"), &format!("The history collector has no value for {missing}"), cx, report)
            .help(format!("Set {missing} in its `env`"));
    }
}

fn missing_variables(collector: Node) -> Option<String> {
    let variable = |name: &str| collector.get("env").items().rfind(|item| item.get("name").str() == Some(name));
    let literal = |name: &str| variable(name).get("value").map(Node::text).filter(|value| !value.is_empty());
    let is_missing = |name: &&str| literal(name).is_none() && !variable(name).has("valueFrom");

    let Some(backend) = literal("STORAGE_BACKEND") else { return Some(quote("STORAGE_BACKEND")) };
    let azure_mode = literal("AZURE_STORAGE_AUTH_MODE").unwrap_or_default().trim().to_ascii_lowercase();
    let needed: &[&str] = match (&*backend.to_ascii_uppercase(), &*azure_mode) {
        ("GCS", _) => &["GCS_BUCKET"],
        ("S3", _) => &["S3_REGION"],
        ("ALIYUNOSS", _) => &["OSS_BUCKET", "OSS_ENDPOINT", "OSS_REGION"],
        ("AZUREBLOB", "connection_string") => &[AZURE_STRING],
        ("AZUREBLOB", "workload_identity" | "default") => &[AZURE_URL],
        ("AZUREBLOB", _) => {
            let either = [AZURE_STRING, AZURE_URL];
            return either.iter().all(is_missing).then(|| or_list(either.map(quote)));
        }
        _ => &[],
    };
    Some(and_list(needed.iter().copied().filter(is_missing).map(quote))).filter(|list| !list.is_empty())
}
