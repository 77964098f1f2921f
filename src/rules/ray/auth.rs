use super::wording::{if_filled, refuse};
use crate::document::Lookup;
use crate::kube::Kind;
use crate::rules::{Context, Reporter};
use crate::workload::ray::{KINDS, RayCluster};

rule! {
    /// `enableK8sTokenAuth` is on where KubeRay does not allow it.
    ///
    /// It needs `mode: token` and no `secretName`, and works only in a plain RayCluster.
    ///
    /// ```yaml fails RayCluster
    /// authOptions: {enableK8sTokenAuth: true}
    /// ```
    /// ```yaml passes RayCluster
    /// authOptions: {enableK8sTokenAuth: true, mode: token}
    /// ```
    id: "ray/auth",
    severity: Error,
    gate: Operator,
    follows: "KubeRay 1.7",
    checks: [Kinds(KINDS, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let Some(options) = RayCluster::of(cx.object).and_then(|cluster| cluster.get("authOptions")) else { return };
    let Some(switch) = options.get("enableK8sTokenAuth").filter(|switch| switch.is_true()) else { return };
    if !cx.object.is(Kind::RayCluster) {
        refuse(switch, &format!("A {} cannot use Kubernetes tokens", cx.object.kind_name), cx, report)
            .help("Remove `enableK8sTokenAuth`; `mode: token` alone uses a Secret");
    } else if options.get("mode").is_none_or(|mode| mode.str() == Some("disabled")) {
        refuse(switch, "Kubernetes tokens are on, but `mode` is not `token`", cx, report).help("Set `mode: token`");
    } else if let Some(secret) = if_filled(options.get("secretName")) {
        refuse(secret, "`secretName` is set beside `enableK8sTokenAuth`", cx, report).help("Remove one of the two");
    }
}
