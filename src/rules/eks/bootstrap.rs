use super::{CLUSTER_CONFIG, groups, refuse_key, stated};
use crate::cluster::eksctl::{AmiFamily, NodeGroup};
use crate::document::Lookup;
use crate::rules::{Context, Reporter};

rule! {
    /// A node group sets up its nodes in a way that their image does not offer.
    ///
    /// Bottlerocket runs no bootstrap commands, and neither it nor Windows takes a `kubeletExtraConfig`, in which some
    /// keys are eksctl's own. A managed group overrides its bootstrap only on Amazon Linux 2023 or with a custom `ami`.
    ///
    /// ```yaml fails
    /// apiVersion: eksctl.io/v1alpha5
    /// kind: ClusterConfig
    /// metadata: {name: ml, region: us-west-2}
    /// managedNodeGroups:
    /// - {name: gpu, amiFamily: Bottlerocket, preBootstrapCommands: [nvidia-smi]}
    /// ```
    /// ```yaml passes
    /// apiVersion: eksctl.io/v1alpha5
    /// kind: ClusterConfig
    /// metadata: {name: ml, region: us-west-2}
    /// managedNodeGroups:
    /// - {name: gpu, preBootstrapCommands: [nvidia-smi]}
    /// ```
    id: "eks/bootstrap",
    severity: Error,
    gate: Operator,
    follows: "eksctl 0.230",
    checks: [Kinds(CLUSTER_CONFIG, check)],
}

const KUBELET_KEYS_OF_EKSCTL: [&str; 7] =
    ["kind", "apiVersion", "address", "clusterDomain", "authentication", "authorization", "serverTLSBootstrap"];
/// Settings of Bottlerocket, and the group's fields that eksctl fills them from.
const BOTTLEROCKET_KEYS_OF_EKSCTL: [(&str, &str); 3] =
    [("node-labels", "labels"), ("node-taints", "taints"), ("max-pods", "maxPodsPerNode")];

fn check(cx: &Context, report: &mut Reporter) {
    for group in groups(cx) {
        let Some(family) = group.ami_family() else { continue };
        let unsupported: &[&str] = match (family, group.is_managed) {
            (AmiFamily::Bottlerocket, true) => &["preBootstrapCommands", "overrideBootstrapCommand"],
            (AmiFamily::Bottlerocket, false) => {
                &["preBootstrapCommands", "overrideBootstrapCommand", "kubeletExtraConfig"]
            }
            (AmiFamily::Windows, true) => &["overrideBootstrapCommand"],
            (AmiFamily::Windows, false) => &["kubeletExtraConfig"],
            _ => &[],
        };
        for field in unsupported.iter().filter_map(|key| group.get(key)) {
            let instead =
                if family == AmiFamily::Bottlerocket { "`bottlerocket.settings`" } else { "`preBootstrapCommands`" };
            refuse_key(report, field, format_args!("has no place on {family}")).help(format!("Use {instead} instead"));
        }
        if group.is_managed { check_managed(group, family, report) } else { check_self_managed(group, family, report) }
    }
}

fn check_managed(group: NodeGroup, family: AmiFamily, report: &mut Reporter) {
    let has_default_image = stated(group, "ami").is_none() && !group.has("launchTemplate");
    if let Some(command) = group.get("overrideBootstrapCommand")
        && has_default_image
        && matches!(family, AmiFamily::AmazonLinux2 | AmiFamily::Ubuntu)
    {
        refuse_key(report, command, format_args!("needs a custom `ami` on {family}"))
            .help("Set `ami`, or move the commands to `preBootstrapCommands`");
    }
}

fn check_self_managed(group: NodeGroup, family: AmiFamily, report: &mut Reporter) {
    if family == AmiFamily::Bottlerocket {
        let settings = group.at(&["bottlerocket", "settings", "kubernetes"]);
        for (key, instead) in BOTTLEROCKET_KEYS_OF_EKSCTL {
            if let Some(setting) = settings.entry(key) {
                refuse_key(report, setting, "is for eksctl to set")
                    .help(format!("Use the group's `{instead}` instead"));
            }
        }
        return;
    }
    if let Some(settings) = group.get("bottlerocket") {
        refuse_key(report, settings, format_args!("is set on a group that runs {family}"))
            .help("Set `amiFamily: Bottlerocket`, or remove it");
    }
    let kubelet = if family == AmiFamily::Windows { None } else { group.get("kubeletExtraConfig") };
    for setting in kubelet.entries().filter(|setting| KUBELET_KEYS_OF_EKSCTL.contains(&setting.key())) {
        refuse_key(report, setting, "is for eksctl to set").help("Remove it from `kubeletExtraConfig`");
    }
}
