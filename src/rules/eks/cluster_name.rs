use super::{CLUSTER_CONFIG, REFUSED, foreign_character, groups, refuse};
use crate::document::Lookup;
use crate::kube::label::check_value;
use crate::rules::{Context, Reporter};

rule! {
    /// A ClusterConfig has no name, or one that eksctl cannot use.
    ///
    /// A name has only letters, digits and `-`. With a managed node group it also becomes a label's value, and so has
    /// at most 63 characters.
    ///
    /// ```yaml fails
    /// apiVersion: eksctl.io/v1alpha5
    /// kind: ClusterConfig
    /// metadata: {name: ml_cluster, region: us-west-2}
    /// ```
    /// ```yaml passes
    /// apiVersion: eksctl.io/v1alpha5
    /// kind: ClusterConfig
    /// metadata: {name: ml-cluster, region: us-west-2}
    /// ```
    id: "eks/cluster-name",
    severity: Error,
    gate: Operator,
    follows: "eksctl 0.230",
    checks: [Kinds(CLUSTER_CONFIG, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let Some(metadata) = cx.object.metadata() else {
        report
            .at_field(cx.object.root, "metadata", format!("The cluster has no name and no region, {REFUSED}"))
            .help("Add `metadata` with a `name` and a `region`");
        return;
    };
    let Some(name) = metadata.get("name").filter(|name| !name.text().is_empty()) else {
        report.at_field(metadata, "name", format!("The cluster has no name, {REFUSED}")).help("Set `metadata.name`");
        return;
    };
    if let Some(character) = foreign_character(name.text()) {
        refuse(report, name, format_args!("The cluster name {} has {character}", name.describe()))
            .help("Use only letters, digits and `-`");
    } else if let Err(fault) = check_value(name.text())
        && groups(cx).any(|group| group.is_managed)
    {
        refuse(report, name, format_args!("The cluster name, which labels each managed node, {fault}"))
            .help("Use up to 63 characters, with a letter or digit at both ends");
    }
}
