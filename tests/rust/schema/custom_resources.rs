use super::{fix, ray_cluster, shape};
use crate::support::{Site, check, patch};

const HEAD: &str = "spec.headGroupSpec.template.spec.containers[0]";

fn in_container(fields: &str) -> super::Checked {
    shape(check(ray_cluster(fields, "")))
}

#[test]
fn a_quantity_is_a_string_or_a_whole_number() {
    in_container("resources: {limits: {cpu: '0.5', memory: 17179869184}, requests: {cpu: 2.0}}").is_clean();
    let fraction = in_container("resources: {limits: {cpu: .5}}");
    fraction.gives(&[&format!("error schema/wrong-type {HEAD}.resources.limits.cpu")]);
    assert_eq!(fix(&fraction), ("\"0.5\"", true));
    for refused in ["Gi", "' 16Gi'", "16K"] {
        in_container(&format!("resources: {{limits: {{memory: {refused}}}}}"))
            .gives(&[&format!("error schema/quantity {HEAD}.resources.limits.memory")]);
    }
}

#[test]
fn a_null_field_is_dropped_but_a_null_item_is_refused() {
    in_container("args: null, resources: {limits: {cpu: null}}").is_clean();
    in_container("args: [a, null]").gives(&[&format!("error schema/wrong-type {HEAD}.args[1]")]);
}

#[test]
fn items_are_told_apart_after_defaults() {
    in_container("ports: [{containerPort: 80}, {containerPort: 80, protocol: UDP}]").is_clean();
    in_container("ports: [{containerPort: 80}, {containerPort: 81}, {containerPort: 80, protocol: TCP}]")
        .gives(&[&format!("error schema/duplicate-item {HEAD}.ports[2].containerPort")]);
}

#[test]
fn a_templates_metadata_has_fewer_fields_than_the_objects() {
    let valid = ray_cluster("", "");
    shape(check(patch(&valid, "{metadata: {generateName: a-, labels: {a: null}}, status: {anything: 1}}"))).is_clean();
    shape(check(patch(&valid, "metadata: {label: {a: b}}"))).gives(&["error schema/unknown-field metadata.label"]);
    shape(check(patch(&valid, "spec: {headGroupSpec: {template: {metadata: {generateName: a-}}}}")))
        .gives(&["error schema/unknown-field spec.headGroupSpec.template.metadata.generateName"]);
}

#[test]
fn a_required_field_may_have_a_default_but_may_not_be_null() {
    let group = "template: {spec: {containers: []}}";
    shape(check(ray_cluster("", &format!("workerGroupSpecs: [{{groupName: a, {group}}}]")))).is_clean();
    shape(check(ray_cluster("", &format!("workerGroupSpecs: [{{groupName: null, {group}}}]"))))
        .gives(&["error schema/missing-field spec.workerGroupSpecs[0].groupName"]);
}

#[test]
fn a_field_that_the_webhook_fills_may_be_left_out() {
    for (kind, spec) in [
        ("jobset.x-k8s.io/v1alpha2, kind: JobSet", "failurePolicy: {rules: [{action: FailJobSet}]}"),
        (
            "leaderworkerset.x-k8s.io/v1, kind: LeaderWorkerSet",
            "networkConfig: {}, leaderWorkerTemplate: {workerTemplate: {}}",
        ),
        (
            "sparkoperator.k8s.io/v1beta2, kind: SparkApplication",
            "sparkVersion: '4', mainApplicationFile: a, driver: {}, executor: {}",
        ),
    ] {
        shape(check(format!("{{apiVersion: {kind}, metadata: {{name: a}}, spec: {{{spec}}}}}"))).is_clean();
    }
}

#[test]
fn an_empty_string_is_not_the_default_of_an_enum() {
    let mode = |value: &str| shape(check(ray_cluster("", &format!("autoscalerOptions: {{upscalingMode: {value}}}"))));
    mode("''").gives(&["error schema/unknown-value spec.autoscalerOptions.upscalingMode"]);
    assert_eq!(fix(&mode("default")), ("Default", true));
}

#[test]
fn what_only_the_operator_cannot_read_is_not_laid_to_the_api_server() {
    shape(check(ray_cluster("", "autoscalerOptions: {idleTimeoutSeconds: 2147483648}")))
        .gives(&["error operator/unreadable-value spec.autoscalerOptions.idleTimeoutSeconds"]);
    in_container("resources: {limits: {cpu: '1e1.5'}}")
        .gives(&[&format!("error operator/unreadable-value {HEAD}.resources.limits.cpu")]);
}

#[test]
fn sparks_pod_template_is_read_as_the_operator_reads_it() {
    let with = |pod: &str| {
        shape(check(format!(
            "{{apiVersion: sparkoperator.k8s.io/v1beta2, kind: SparkApplication, metadata: {{name: a}}, spec: {{type: Scala,
  sparkVersion: '4', mainApplicationFile: a, executor: {{}}, driver: {{template: {{spec: {{{pod}}}}}}}}}}}"
        )))
    };
    with("overhead: {cpu: 0.5}").is_clean();
    with("nodeSelecter: {}").gives(&["warning schema/unknown-field spec.driver.template.spec.nodeSelecter"]);
    with("priority: high").gives(&["error operator/unreadable-value spec.driver.template.spec.priority"]);
}

#[test]
fn a_node_pool_is_checked_in_v1_and_taken_as_it_is_in_v1beta1() {
    let pool = |version: &str| {
        shape(check(format!(
            "{{apiVersion: karpenter.sh/{version}, kind: NodePool, metadata: {{name: a}}, spec: {{}}}}"
        )))
    };
    pool("v1").gives(&["error schema/missing-field spec.template"]);
    pool("v1beta1").gives(&["warning schema/deprecated-version apiVersion"]);
}

#[test]
fn a_pod_field_that_is_too_new_is_stored_and_then_dropped() {
    let job = patch(&ray_cluster("", ""), "spec: {headGroupSpec: {template: {spec: {hostnameOverride: a}}}}");
    shape(Site::version("1.34").check(&job)).is_clean();
    shape(Site::version("1.33").check(&job))
        .gives(&["warning schema/field-version spec.headGroupSpec.template.spec.hostnameOverride"]);
}
