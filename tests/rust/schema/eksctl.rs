use super::shape;
use crate::support::{Checked, check};

fn config(fields: &str) -> Checked {
    shape(check(format!(
        "{{apiVersion: eksctl.io/v1alpha5, kind: ClusterConfig, metadata: {{name: a, region: b}}, {fields}}}"
    )))
}

#[test]
fn findings_name_eksctl() {
    config("nodeGroups: [{name: a, instanceTyp: m5.large}]")
        .gives(&["error schema/unknown-field nodeGroups[0].instanceTyp"])
        .says("eksctl refuses");
    config("nodeGroups: [{name: a, labels: {gpu: true}}]").gives(&["error schema/wrong-type nodeGroups[0].labels.gpu"]);
}

#[test]
fn a_key_in_the_wrong_case_is_ignored() {
    config("nodeGroups: [{name: a, instancetype: m5.large}]")
        .gives(&["warning schema/unknown-field nodeGroups[0].instancetype"]);
}

#[test]
fn what_eksctl_takes_but_its_json_schema_refuses_is_clean() {
    config("nodeGroups: [{name: a, amiFamily: bottlerocket, taints: {gpu: 'true:NoSchedule'}}]").is_clean();
    config("identityProviders: [{type: oidc, name: a, clientID: b}], remoteNetworkConfig: {}").is_clean();
}
