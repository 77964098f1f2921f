use super::{CLUSTER_CONFIG, REFUSED, groups, refuse, refuse_key, stated};
use crate::cluster::eksctl::NodeGroup;
use crate::document::{Lookup, Node};
use crate::rules::{Context, Reporter};

rule! {
    /// A managed group's `launchTemplate` is incomplete, or stands beside a field that the template decides.
    ///
    /// The template holds the instance type, the image, the disk, SSH, security groups and the bootstrap commands. Its
    /// `version` is a number: eksctl does not take `$Latest`.
    ///
    /// ```yaml fails
    /// apiVersion: eksctl.io/v1alpha5
    /// kind: ClusterConfig
    /// metadata: {name: ml, region: us-west-2}
    /// managedNodeGroups:
    /// - {name: gpu, launchTemplate: {id: lt-0a1b}, volumeSize: 200}
    /// ```
    /// ```yaml passes
    /// apiVersion: eksctl.io/v1alpha5
    /// kind: ClusterConfig
    /// metadata: {name: ml, region: us-west-2}
    /// managedNodeGroups:
    /// - {name: gpu, launchTemplate: {id: lt-0a1b}}
    /// ```
    id: "eks/launch-template",
    severity: Error,
    gate: Operator,
    follows: "eksctl 0.230",
    checks: [Kinds(CLUSTER_CONFIG, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    for group in groups(cx).filter(|group| group.is_managed) {
        let Some(template) = group.get("launchTemplate") else { continue };
        if stated(template, "id").is_none() {
            report
                .at_field(template, "id", format!("The launch template has no `id`, {REFUSED}"))
                .help("Set `id` to that of an existing launch template");
        }
        let is_valid = |version: &Node| version.text().parse::<i64>().is_ok_and(|number| number >= 1);
        if let Some(version) = template.get("version").filter(|version| !is_valid(version)) {
            refuse(report, version, format_args!("The template's version is {}", version.describe()))
                .help("Write a number from 1 in quotes, or leave it out for the default version");
        }
        for field in decided_by_template(group) {
            refuse_key(report, field, "is for the launch template to decide")
                .help("Set it in the launch template, and remove it here")
                .related(template, "the launch template");
        }
    }
}

fn decided_by_template(group: NodeGroup<'_>) -> impl Iterator<Item = Node<'_>> {
    let ssh = group.get("ssh");
    let has_key = ["publicKey", "publicKeyName", "publicKeyPath"].iter().any(|key| stated(ssh, key).is_some());
    let uses_ssh = ssh.get("allow").bool().unwrap_or(has_key)
        || ssh.get("enableSsm").is_true()
        || stated(ssh, "sourceSecurityGroupIds").is_some();
    group.entries().filter(move |field| match field.key() {
        "instanceType" | "ami" | "preBootstrapCommands" | "instanceName" | "instancePrefix" | "maxPodsPerNode" => {
            stated(group, field.key()).is_some()
        }
        "volumeSize" | "overrideBootstrapCommand" | "placement" => !field.is_null(),
        "ssh" => uses_ssh,
        "securityGroups" => stated(*field, "attachIDs").is_some(),
        "disableIMDSv1" => field.bool() == Some(false),
        "disablePodIMDS" => field.is_true(),
        _ => false,
    })
}
