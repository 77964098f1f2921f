use super::{CLUSTER_CONFIG, REFUSED, groups, refuse, refuse_key, stated};
use crate::cluster::eksctl::{AmiFamily, NodeGroup};
use crate::document::{Lookup, Node};
use crate::rules::{Context, Reporter};

rule! {
    /// A node group with an `ami` of its own lacks what such a group needs, or has what it may not.
    ///
    /// It states its `amiFamily`, and on Amazon Linux 2 and Ubuntu an `overrideBootstrapCommand`. A managed one cannot
    /// run Windows, and takes neither `maxPodsPerNode` nor `releaseVersion`.
    ///
    /// ```yaml fails
    /// apiVersion: eksctl.io/v1alpha5
    /// kind: ClusterConfig
    /// metadata: {name: ml, region: us-west-2}
    /// managedNodeGroups:
    /// - {name: gpu, ami: ami-0a1b2c3d}
    /// ```
    /// ```yaml passes
    /// apiVersion: eksctl.io/v1alpha5
    /// kind: ClusterConfig
    /// metadata: {name: ml, region: us-west-2}
    /// managedNodeGroups:
    /// - {name: gpu, ami: ami-0a1b2c3d, amiFamily: AmazonLinux2023}
    /// ```
    id: "eks/custom-ami",
    severity: Error,
    gate: Operator,
    follows: "eksctl 0.230",
    checks: [Kinds(CLUSTER_CONFIG, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    for group in groups(cx).filter(|group| !group.has("launchTemplate")) {
        let Some(ami) = stated(group, "ami") else { continue };
        if group.is_managed && !ami.text().starts_with("ami-") {
            refuse(report, ami, format_args!("{} is not the id of an AMI", ami.describe()))
                .help("Write an id such as `ami-0a1b2c3d`, or remove `ami`");
            continue;
        }
        check_family(group, ami, report);
        if !group.is_managed {
            continue;
        }
        let unsupported = ["maxPodsPerNode", "releaseVersion"].into_iter().filter_map(|key| stated(group, key));
        for field in unsupported.chain(group.at(&["ssh", "enableSsm"]).filter(|switch| switch.is_true())) {
            refuse_key(report, field, "does not go with a custom `ami` in a managed group")
                .help("Remove it; the image and its bootstrap decide this");
        }
    }
}

fn check_family(group: NodeGroup, ami: Node, report: &mut Reporter) {
    let Some(family) = stated(group, "amiFamily") else {
        report
            .at_field(group.node, "amiFamily", format!("The group has a custom `ami` but no `amiFamily`, {REFUSED}"))
            .help("Set `amiFamily` to the family that the image was built from")
            .related(ami, "the image");
        return;
    };
    match group.ami_family() {
        Some(AmiFamily::Windows) if group.is_managed => {
            refuse(report, family, "A managed group cannot run a custom Windows image")
                .help("Remove `ami`, or move the group to `nodeGroups`");
        }
        Some(AmiFamily::AmazonLinux2 | AmiFamily::Ubuntu) if !group.has("overrideBootstrapCommand") => {
            let message =
                format!("A custom image of {} has no command to join the cluster, {REFUSED}", family.describe());
            report
                .at_field(group.node, "overrideBootstrapCommand", message)
                .help("Add an `overrideBootstrapCommand` that runs the image's bootstrap script")
                .related(ami, "the image");
        }
        _ => {}
    }
}
