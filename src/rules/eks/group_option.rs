use super::{CLUSTER_CONFIG, REFUSED, check_choice, check_exclusive, check_range, groups, refuse, refuse_key, stated};
use crate::cluster::eksctl::{AmiFamily, NodeGroup};
use crate::document::Lookup;
use crate::rules::{Context, Reporter};

rule! {
    /// A node group has an option that is out of range, or that its kind of group does not take.
    ///
    /// `maxPodsPerNode` is not negative. In a self-managed group, `maxInstanceLifetime` is at least a day in seconds,
    /// `cpuCredits` needs a burstable type, and SSH takes one key. A managed group takes no instance profile, no Outpost
    /// and no shared security groups. `containerRuntime` does not go with `overrideBootstrapCommand`.
    ///
    /// ```yaml fails
    /// apiVersion: eksctl.io/v1alpha5
    /// kind: ClusterConfig
    /// metadata: {name: ml, region: us-west-2}
    /// nodeGroups:
    /// - {name: gpu, maxInstanceLifetime: 3600}
    /// ```
    /// ```yaml passes
    /// apiVersion: eksctl.io/v1alpha5
    /// kind: ClusterConfig
    /// metadata: {name: ml, region: us-west-2}
    /// nodeGroups:
    /// - {name: gpu, maxInstanceLifetime: 86400}
    /// ```
    id: "eks/group-option",
    severity: Error,
    gate: Operator,
    follows: "eksctl 0.230",
    checks: [Kinds(CLUSTER_CONFIG, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    for group in groups(cx) {
        check_range(report, group.get("maxPodsPerNode"), 0..=i64::MAX, "");
        if let Some(ssm) = group.at(&["ssh", "enableSsm"]).filter(|ssm| ssm.bool() == Some(false)) {
            refuse(report, ssm, "The SSM agent is part of every image and cannot be turned off")
                .help("Remove `enableSsm`");
        }
        if group.is_managed { check_managed(group, report) } else { check_self_managed(group, report) }
    }
}

fn check_managed(group: NodeGroup, report: &mut Reporter) {
    let shared =
        ["withLocal", "withShared"].map(|key| group.get("securityGroups").get(key).filter(|flag| flag.is_true()));
    let others = [stated(group.get("iam"), "instanceProfileARN"), stated(group, "outpostARN")];
    for field in shared.into_iter().chain(others).flatten() {
        refuse_key(report, field, "is not for a managed group").help("Remove it, or move the group to `nodeGroups`");
    }
}

fn check_self_managed(group: NodeGroup, report: &mut Reporter) {
    check_range(report, group.get("maxInstanceLifetime"), 86_400..=i64::MAX, ", which is a day in seconds");
    let mut keys =
        ["publicKey", "publicKeyName", "publicKeyPath"].into_iter().filter_map(|key| stated(group.get("ssh"), key));
    check_exclusive(report, keys.next(), keys.next());

    let runtime = group.get("containerRuntime");
    if group.ami_family() == Some(AmiFamily::AmazonLinux2023) && group.has("amiFamily") {
        check_choice(report, runtime, &["containerd"], REFUSED);
    }
    check_exclusive(report, runtime, group.get("overrideBootstrapCommand"));

    let Some(credits) = group.get("cpuCredits") else { return };
    let modes = ["standard", "unlimited"];
    if !group.written_types().any(|name| name.text().starts_with('t')) {
        refuse_key(report, credits, "is set on a group with no burstable type").help("Remove it, or use a `t3` type");
    } else if !modes.iter().any(|mode| mode.eq_ignore_ascii_case(credits.text())) {
        check_choice(report, Some(credits), &modes, REFUSED);
    }
}
