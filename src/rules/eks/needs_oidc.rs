use super::{CLUSTER_CONFIG, refuse_key, stated};
use crate::document::Lookup;
use crate::document::edit::Value;
use crate::rules::{Context, Reporter};

rule! {
    /// A ClusterConfig installs Karpenter or makes service accounts, but has no OIDC provider.
    ///
    /// Both get their AWS roles through it, and it is off by default.
    ///
    /// ```yaml fails
    /// apiVersion: eksctl.io/v1alpha5
    /// kind: ClusterConfig
    /// metadata: {name: ml, region: us-west-2}
    /// karpenter: {version: 1.2.1}
    /// ```
    /// ```yaml passes
    /// apiVersion: eksctl.io/v1alpha5
    /// kind: ClusterConfig
    /// metadata: {name: ml, region: us-west-2}
    /// karpenter: {version: 1.2.1}
    /// iam: {withOIDC: true}
    /// ```
    id: "eks/needs-oidc",
    severity: Error,
    gate: Operator,
    follows: "eksctl 0.230",
    checks: [Kinds(CLUSTER_CONFIG, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let iam = cx.object.root.get("iam");
    if iam.get("withOIDC").is_none_or(|flag| flag.bool() == Some(false))
        && let Some(user) = cx.object.root.get("karpenter").or(stated(iam, "serviceAccounts"))
    {
        refuse_key(report, user, "needs an OIDC provider, which is off").help("Set `iam.withOIDC: true`").fix(
            "Turn it on",
            false,
            cx.edit(|editor| editor.set(cx.object.root, &["iam", "withOIDC"], Value::Bool(true))),
        );
    }
}
