use super::unlisted_type::is_plain_to_eksctl;
use super::{CLUSTER_CONFIG, groups, refuse, stated};
use crate::catalog::{Architecture, Vendor};
use crate::cluster::eksctl::AmiFamily;
use crate::document::Lookup;
use crate::rules::{Context, Reporter};

rule! {
    /// A node group's `amiFamily` has no image that suits its instance type.
    ///
    /// Only Amazon Linux and Bottlerocket come with drivers. eksctl refuses Inferentia and Trainium on any other family,
    /// and only warns of NVIDIA GPUs, whose driver you can install yourself. There is no Windows image for Arm, and no
    /// Amazon Linux 2 image for Arm with GPUs.
    ///
    /// ```yaml fails
    /// apiVersion: eksctl.io/v1alpha5
    /// kind: ClusterConfig
    /// metadata: {name: ml, region: us-west-2}
    /// managedNodeGroups:
    /// - {name: serve, instanceType: inf2.xlarge, amiFamily: Ubuntu2404}
    /// ```
    /// ```yaml passes
    /// apiVersion: eksctl.io/v1alpha5
    /// kind: ClusterConfig
    /// metadata: {name: ml, region: us-west-2}
    /// managedNodeGroups:
    /// - {name: serve, instanceType: inf2.xlarge, amiFamily: Bottlerocket}
    /// ```
    id: "eks/ami-for-type",
    severity: Error,
    gate: Operator,
    follows: "eksctl 0.230",
    checks: [Kinds(CLUSTER_CONFIG, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    const HELP: &str = "Use the family `AmazonLinux2023` or `Bottlerocket`";
    for group in groups(cx) {
        let (Some(node), Some(family)) = (group.get("amiFamily"), group.ami_family()) else { continue };
        let Some((written_type, machine)) = group.leading_machine() else { continue };
        let (name, vendor) = (machine.name, machine.vendor());
        let has_own_image = stated(group, "ami").is_some_and(|ami| ami.text().starts_with("ami-"));
        let lacks_arm_build = family == AmiFamily::Windows || (family == AmiFamily::AmazonLinux2 && vendor.is_some());
        let finding = if vendor == Some(Vendor::Aws) && !family.has_drivers() {
            let problem = format!("{family} has no driver for the Neuron devices of {name}");
            match is_plain_to_eksctl(&machine) {
                true => report.at(node, format!("{problem}, so its nodes offer none")).help(HELP).warning(),
                false => refuse(report, node, problem).help(HELP),
            }
        } else if machine.architecture == Architecture::Arm64 && lacks_arm_build && !has_own_image {
            let outcome =
                if group.is_managed { "its nodes may not start as meant" } else { "eksctl refuses the config" };
            let message = format!("{family} has no image for {name}, which is an Arm machine, so {outcome}");
            report.at(node, message).help(HELP).warning_if(group.is_managed)
        } else if vendor == Some(Vendor::Nvidia) && !family.has_drivers() && !has_own_image {
            let message = format!("{family} comes with no NVIDIA driver, so the nodes of {name} offer no GPU");
            report.at(node, message).help(format!("{HELP}, or install NVIDIA's GPU Operator")).warning()
        } else {
            continue;
        };
        finding.related(written_type, "the instance type");
    }
}
