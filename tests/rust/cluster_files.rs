//! A cluster file that cannot be used as meant stops the run, and names the cause.

use crate::support::{Site, example};

fn refusal(cluster: &str) -> String {
    Site::cluster(cluster).engine().err().expect("the file was taken").message
}

#[test]
fn a_misspelt_type_is_not_passed_over() {
    let pools = example("clusters/pools.yaml").replace("kind: ClusterFacts", "kind: clusterfacts");
    assert_eq!(refusal(&pools), "`kind` is `clusterfacts`, which is not that of a ClusterFacts");
    assert!(refusal("{apiVersion: eksctl.io/v1alpha5, kind: Config}").ends_with("ClusterConfig"));
    assert!(refusal("{apiVersion: v1, kind: node, metadata: {name: a}}").ends_with("Node"));
    assert!(refusal("{apiVersion: apps/v1, kind: ResourceQuota, metadata: {name: a}}").starts_with("`apiVersion`"));
}

#[test]
fn other_kinds_are_passed_over() {
    for kind in ["Secret", "ServiceAccount", "PersistentVolume", "Endpoints", "Event", "PodTemplate"] {
        assert!(Site::cluster(&format!("{{apiVersion: v1, kind: {kind}}}")).engine().is_ok(), "{kind}");
    }
    assert!(Site::cluster("{apiVersion: longhorn.io/v1beta2, kind: Node}").engine().is_ok());
}

#[test]
fn a_cause_that_the_eye_misses_is_named() {
    let pools = example("clusters/pools.yaml");
    assert!(refusal(&pools.replace("minNodes: 2", "minNodes: '2'")).contains("`2` in quotes"));
    assert!(refusal(&pools.replace("apiVersion: ", "apiVersion:\u{a0}")).contains("a no-break space"));
}
