use super::{CLUSTER_CONFIG, REFUSED, check_exclusive, groups, refuse, stated};
use crate::document::{Lookup, Node};
use crate::rules::{Context, Reporter};

rule! {
    /// A node group's or a service account's IAM settings do not go together.
    ///
    /// eksctl does not change a role that exists, so `instanceRoleARN` and `instanceProfileARN` take no policies. Pods
    /// cannot use the node's add-on policies with `disablePodIMDS`. A service account needs a name, and a policy or a role.
    ///
    /// ```yaml fails
    /// apiVersion: eksctl.io/v1alpha5
    /// kind: ClusterConfig
    /// metadata: {name: ml, region: us-west-2}
    /// managedNodeGroups:
    /// - {name: gpu, disablePodIMDS: true, iam: {withAddonPolicies: {fsx: true}}}
    /// ```
    /// ```yaml passes
    /// apiVersion: eksctl.io/v1alpha5
    /// kind: ClusterConfig
    /// metadata: {name: ml, region: us-west-2}
    /// managedNodeGroups:
    /// - {name: gpu, iam: {withAddonPolicies: {fsx: true}}}
    /// ```
    id: "eks/iam",
    severity: Error,
    gate: Operator,
    follows: "eksctl 0.230",
    checks: [Kinds(CLUSTER_CONFIG, check)],
}

const OF_NEW_ROLE: [&str; 4] =
    ["instanceRoleName", "attachPolicy", "attachPolicyARNs", "instanceRolePermissionsBoundary"];

fn check(cx: &Context, report: &mut Reporter) {
    for group in groups(cx) {
        let iam = group.get("iam");
        let add_on = iam.get("withAddonPolicies").entries().find(|policy| policy.is_true());
        // `eks/group-option` refuses a profile in a managed group.
        let profile = stated(iam, "instanceProfileARN").filter(|_| !group.is_managed);
        match profile.or(stated(iam, "instanceRoleARN")) {
            Some(role) => {
                check_exclusive(report, Some(role), OF_NEW_ROLE.iter().find_map(|key| stated(iam, key)).or(add_on));
            }
            None => check_exclusive(report, group.get("disablePodIMDS").filter(|switch| switch.is_true()), add_on),
        }
    }
    for account in cx.object.root.at(&["iam", "serviceAccounts"]).items().filter(|account| account.is_map()) {
        check_account(account, report);
    }
}

fn check_account(account: Node, report: &mut Reporter) {
    let has_rights = account.get("wellKnownPolicies").entries().any(|policy| policy.is_true())
        || ["attachPolicyARNs", "attachPolicy", "attachRoleARN"].iter().any(|key| stated(account, key).is_some());
    if stated(account.get("metadata"), "name").is_none() {
        report
            .at_field(account, "metadata", format!("The service account has no name, {REFUSED}"))
            .help("Set its `metadata.name`");
    } else if !has_rights {
        refuse(report, account, "The service account has no policy and no role")
            .help("Set `wellKnownPolicies`, `attachPolicyARNs`, `attachPolicy` or `attachRoleARN`");
    }
}
