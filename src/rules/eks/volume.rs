use super::{CLUSTER_CONFIG, check_choice, check_range, groups, refuse_key, stated};
use crate::cluster::eksctl::NodeGroup;
use crate::diagnostic::words::quote;
use crate::document::Lookup;
use crate::document::edit::Value;
use crate::rules::{Context, Reporter};

rule! {
    /// A node group's disk settings do not suit its volume type, or lack one that they depend on.
    ///
    /// The default type is `gp3`, with 3000 to 16000 IOPS and a throughput of 125 to 1000. `io1` takes 100 to 64000 IOPS
    /// and `io2` 100 to 256000; other types take neither setting. A KMS key needs `volumeEncrypted: true`. In a
    /// self-managed group, a volume's name and encryption need a `volumeSize`.
    ///
    /// ```yaml fails
    /// apiVersion: eksctl.io/v1alpha5
    /// kind: ClusterConfig
    /// metadata: {name: ml, region: us-west-2}
    /// managedNodeGroups:
    /// - {name: gpu, volumeIOPS: 1000}
    /// ```
    /// ```yaml passes
    /// apiVersion: eksctl.io/v1alpha5
    /// kind: ClusterConfig
    /// metadata: {name: ml, region: us-west-2}
    /// managedNodeGroups:
    /// - {name: gpu, volumeType: io1, volumeIOPS: 1000}
    /// ```
    id: "eks/volume",
    severity: Error,
    gate: Operator,
    follows: "eksctl 0.230",
    checks: [Kinds(CLUSTER_CONFIG, check)],
}

const TYPES: [&str; 7] = ["gp3", "gp2", "io1", "io2", "sc1", "st1", "standard"];

fn check(cx: &Context, report: &mut Reporter) {
    for group in groups(cx) {
        check_speed(group, report);
        let (encrypted, key) =
            (group.get("volumeEncrypted").filter(|flag| flag.is_true()), stated(group, "volumeKmsKeyID"));
        let has_size = group.is_managed || group.has("volumeSize");
        let needs_size = if has_size { None } else { stated(group, "volumeName").or(encrypted) };
        if let (Some(key), None) = (key, encrypted) {
            refuse_key(report, key, "is set on a volume that is not encrypted").help("Add `volumeEncrypted: true`");
        } else if let Some(field) = needs_size {
            refuse_key(report, field, "needs a `volumeSize` in a self-managed group")
                .help("Add `volumeSize: 80`, which is the default")
                .fix(
                    "Add `volumeSize: 80`",
                    true,
                    cx.edit(|editor| editor.set(group.node, &["volumeSize"], Value::Int(80))),
                );
        }
    }
}

fn check_speed(group: NodeGroup, report: &mut Reporter) {
    let volume_type = group.get("volumeType").filled().unwrap_or("gp3");
    if !TYPES.contains(&volume_type) {
        return check_choice(report, group.get("volumeType"), &TYPES, "so AWS refuses the node group");
    }
    let (iops, throughput) = match volume_type {
        "gp3" => (Some(3000..=16_000), Some(125..=1000)),
        "io1" => (Some(100..=64_000), None),
        "io2" => (Some(100..=256_000), None),
        _ => (None, None),
    };
    for (key, range) in [("volumeIOPS", iops), ("volumeThroughput", throughput)] {
        let Some(field) = group.get(key) else { continue };
        match range {
            Some(range) => check_range(report, Some(field), range, &format!(" on a `{volume_type}` volume")),
            None => {
                refuse_key(report, field, format_args!("cannot be set on a {} volume", quote(volume_type)))
                    .help("Remove it, or use the type `gp3`");
            }
        }
    }
}
