use super::{fix, pod_with, ray_cluster, shape};
use crate::support::{check, container, patch, pod};

#[test]
fn a_typo_is_named() {
    for (written, meant) in [("WorkingDir", "workingDir"), ("working_dir", "workingDir"), ("wrokingDir", "workingDir")]
    {
        let checked = shape(check(pod_with(&format!("'{written}': /srv"))));
        checked.says(&format!("Did you mean `{meant}`?"));
        assert_eq!(fix(&checked), (meant, false));
    }
    shape(check(pod("priorityClass: high"))).says("Did you mean `priorityClassName`?");
}

#[test]
fn no_fix_makes_a_duplicate_key() {
    assert!(shape(check(pod_with("Image: b"))).says("`image`").first().fixes.is_empty());
}

#[test]
fn a_field_at_the_wrong_level_is_sent_to_its_place() {
    for (manifest, place) in [
        (container("volumes: []"), "spec"),
        (container("limits: {cpu: 1}"), "spec.containers[0].resources"),
        (container("resources: {memory: 4Gi}"), "spec.containers[0].resources.limits"),
        (container("securityContext: {fsGroup: 1}"), "spec.securityContext"),
        (pod("securityContext: {privileged: true}"), "spec.containers[0].securityContext"),
        (pod("volumeMounts: []"), "spec.containers[0]"),
        (pod("labels: {a: b}"), "metadata"),
        (patch(&ray_cluster("", ""), "spec: {headGroupSpec: {nodeSelector: {}}}"), "spec.headGroupSpec.template.spec"),
    ] {
        shape(check(manifest)).says(&format!("Move it under `{place}`"));
    }
}

#[test]
fn a_field_that_lost_its_indentation_is_sent_back() {
    check("apiVersion: v1\nkind: Namespace\nmetadata:\n  name: a\n  labels:\n  team: nlp\n")
        .says("under `metadata.labels`");
}

#[test]
fn the_field_that_was_meant_is_not_also_missing() {
    let head = |template: &str| {
        check(format!(
            "{{apiVersion: ray.io/v1, kind: RayCluster, metadata: {{name: a}}, spec: {{headGroupSpec: {template}}}}}"
        ))
    };
    shape(head("{templte: {spec: {containers: [{name: a, image: a}]}}}"))
        .gives(&["error schema/unknown-field spec.headGroupSpec.templte"]);
    shape(head("{spec: {containers: [{name: a, image: a}]}}"))
        .gives(&["error schema/unknown-field spec.headGroupSpec.spec"]);
}

#[test]
fn each_of_many_typos_is_one_finding() {
    let variables = "{nme: A}, ".repeat(500);
    assert_eq!(shape(check(ray_cluster(&format!("env: [{variables}]"), ""))).report.diagnostics.len(), 500);
}
