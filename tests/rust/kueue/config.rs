//! Kueue's own Configuration.

use serde_json::json;
use willrun::admission::live::{fact, header};

use super::*;

const UNCOVERED: &str = "error kueue/uncovered-resource";
const EXCLUDED: &str = "resources: {excludeResourcePrefixes: [nvidia.com/]}";

fn cpu_queue() -> String {
    queues(&[group(&["cpu"], &["a"])], "")
}

fn config_map(namespace: &str, file: &str) -> String {
    let metadata = json!({"name": "kueue-manager-config", "namespace": namespace});
    let data = json!({"controller_manager_config.yaml": file, "token": "hunter2"});
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data}).to_string()
}

#[test]
fn excluded_and_undeclared_resources_need_no_quota() {
    assert_eq!(against(&cpu_queue(), JOB), UNCOVERED);
    for (fields, expected) in [
        (EXCLUDED, ""),
        ("resources: {excludeResourcePrefixes: [amd.com/]}", UNCOVERED),
        ("resources: {quotaCheckStrategy: IgnoreUndeclared}", ""),
        ("resources: {transformations: [{input: nvidia.com/gpu, strategy: Replace}]}", ""),
        ("resources: {transformations: [{input: nvidia.com/gpu, outputs: {cpu: 1}}]}", UNCOVERED),
    ] {
        let file = configuration(fields);
        assert_eq!(against(&(cpu_queue() + &file), JOB), expected, "{fields}");
        assert_eq!(against(&format!("{}---\n{}", cpu_queue(), config_map("queues", &file)), JOB), expected, "{fields}");
    }
}

#[test]
fn what_a_transformation_gives_is_held_against_the_quota() {
    let cluster = queues(&[group(&["cpu", "example.com/credits"], &["a"])], "");
    let job = with_spec(JOB, "template: {spec: {containers: {0: {resources: {limits: {cpu: 2}}}}}}");
    let charge = |rule: &str| {
        let rule = format!("{{input: nvidia.com/gpu, strategy: Replace, {rule}}}");
        against(&(cluster.clone() + &configuration(&format!("resources: {{transformations: [{rule}]}}"))), &job)
    };
    assert_eq!(charge("outputs: {example.com/credits: 8}"), "");
    assert_eq!(charge("outputs: {example.com/credits: 9}"), "error kueue/quota");
    assert_eq!(charge("multiplyBy: cpu, outputs: {example.com/credits: 4}"), "");
    assert_eq!(charge("multiplyBy: cpu, outputs: {example.com/credits: 4500m}"), "error kueue/quota");
    assert_eq!(charge("outputs: {example.com/debt: -1}"), "");
    assert_eq!(charge("outputs: {example.com/other: 1}"), UNCOVERED);
}

#[test]
fn a_resource_that_a_device_class_backs_is_charged_under_its_mapping() {
    let mapping = configuration("resources: {deviceClassMappings: [{name: gpus, deviceClassNames: [gpu.nvidia.com]}]}");
    let cluster = queues(&[group(&["cpu", "gpus"], &["a"])], "") + &mapping;
    assert_eq!(against(&cluster, JOB), "warning kueue/uncovered-resource");
    assert_eq!(against(&(cluster.clone() + nodes::DEVICE_CLASS), JOB), "");
}

#[test]
fn without_it_only_facts_written_by_hand_prove_a_resource_uncovered() {
    let in_doubt = "warning kueue/uncovered-resource";
    assert_eq!(verdict(&check(format!("{JOB}\n{}", cpu_queue()))), in_doubt);
    let watched = |config_maps: &[(&str, &str)]| {
        let kept = config_maps.iter().map(|(namespace, fields)| config_map(namespace, &configuration(fields)));
        let kept: String = kept.map(|it| format!("---\n{}\n", fact(&it).unwrap().unwrap())).collect();
        assert!(!kept.contains("hunter2"), "{kept}");
        against(&format!("{}\n{}{kept}", header("v1.34.0", &[], &[]), cpu_queue()), JOB)
    };
    assert_eq!(watched(&[]), in_doubt);
    assert_eq!(watched(&[("kueue-system", "metrics: {bindAddress: hunter2}")]), UNCOVERED);
    assert_eq!(watched(&[("kueue-system", EXCLUDED)]), "");
    // Any user may make a ConfigMap of that name in a namespace of their own.
    assert_eq!(watched(&[("ml", "resources: {}")]), in_doubt);
    assert_eq!(watched(&[("kueue-system", "resources: {}"), ("ml", EXCLUDED)]), UNCOVERED);
}

#[test]
fn a_job_that_kueue_does_not_manage_runs_outside_its_queue() {
    for (fields, expected) in [
        ("integrations: {frameworks: [batch/job]}", UNCOVERED),
        ("integrations: {frameworks: [pod, ray.io/rayjob]}", "warning kueue/misplaced-queue"),
        ("managedJobsNamespaceSelector: {matchLabels: {kubernetes.io/metadata.name: ml}}", UNCOVERED),
        (
            "managedJobsNamespaceSelector: {matchLabels: {kubernetes.io/metadata.name: b}}",
            "warning kueue/misplaced-queue",
        ),
        ("managedJobsNamespaceSelector: {matchLabels: {queued: 'true'}}", "warning kueue/uncovered-resource"),
    ] {
        assert_eq!(against(&(cpu_queue() + &configuration(fields)), JOB), expected, "{fields}");
    }
}

#[test]
fn a_configuration_that_does_not_parse_stops_the_run() {
    let broken = config_map("kueue-system", "apiVersion: config.kueue.x-k8s.io/v1beta2\nresources: [");
    assert!(Site::cluster(&broken).engine().err().unwrap().to_string().contains("not valid YAML"));
}

#[test]
fn a_configuration_beside_the_job_outranks_the_clusters() {
    let (excluding, plain) = (configuration(EXCLUDED), configuration("resources: {}"));
    for beside in [excluding.clone(), format!("---\n{}", config_map("kueue-system", &excluding))] {
        assert_eq!(against(&(cpu_queue() + &plain), &format!("{JOB}\n{beside}")), "");
    }
    assert_eq!(against(&(cpu_queue() + &excluding), &format!("{JOB}\n{plain}")), UNCOVERED);
    assert_eq!(against(&cpu_queue(), &format!("{JOB}\n{excluding}{plain}")), "warning kueue/uncovered-resource");
}
