//! The config that Ray's autoscaler derives, and what makes it exit.

use serde_json::{Value, json};

use super::{both, expect, fixed, manifest, pod, ray, worker};
use crate::support::plan;

fn config(spec: &str) -> Value {
    plan(&manifest("raycluster", spec))["rayAutoscaler"].clone()
}

fn resources(fields: &str) -> Value {
    config(&worker(fields))["available_node_types"]["gpu"]["resources"].clone()
}

#[test]
fn the_whole_config() {
    let options = "autoscalerOptions: {idleTimeoutSeconds: 90, upscalingMode: Conservative, version: v2}";
    let group = worker("numOfHosts: 2, idleTimeoutSeconds: 30, priority: 3, labels: {zone: a}");
    let expected = json!({
        "cluster_name": "workbench",
        "provider": {
            "type": "kuberay", "namespace": "ml", "disable_node_updaters": true, "disable_launch_config_check": true,
            "foreground_node_launch": true, "worker_liveness_check": false,
        },
        "head_node_type": "headgroup",
        "available_node_types": {
            "headgroup": {
                "min_workers": 0, "max_workers": 0, "node_config": {}, "labels": {},
                "resources": {"CPU": 0, "memory": 8_u64 << 30},
            },
            "gpu": {
                "min_workers": 2, "max_workers": 8, "node_config": {}, "labels": {"zone": "a"},
                "resources": {"CPU": 6, "GPU": 1, "memory": 32_u64 << 30}, "idle_timeout_s": 30.0, "priority": 3,
            },
        },
        "max_workers": 8, "idle_timeout_minutes": 1.5, "upscaling_speed": 1,
        "auth": {}, "file_mounts": {}, "file_mounts_sync_continuously": false, "cluster_synced_files": [],
        "initialization_commands": [], "setup_commands": [], "head_setup_commands": [], "worker_setup_commands": [],
        "head_start_ray_commands": [], "worker_start_ray_commands": [],
    });
    assert_eq!(config(&both(options, group)), expected);
}

#[test]
fn the_group_comes_before_its_parameters_limits_and_requests() {
    let cpu = |fields: &str| resources(fields)["CPU"].clone();
    assert_eq!(cpu("resources: {CPU: 1500m}, rayStartParams: {num-cpus: '3'}"), 2);
    assert_eq!(cpu("rayStartParams: {num-cpus: ' +1_0 '}"), 10);
    assert_eq!(cpu(&ray("resources: {limits: {cpu: 15001m}, requests: {cpu: 1}}")), 16);
    assert_eq!(cpu(&ray("resources: {limits: {cpu: null}, requests: {cpu: 100m}}")), 1);
}

#[test]
fn the_first_gpu_name_that_is_not_zero_counts() {
    let gpus = |limits: &str| resources(&ray(&format!("resources: {{limits: {{{limits}}}}}")))["GPU"].clone();
    assert_eq!(gpus("nvidia.com/gpu: 2, amd.com/gpu: 3"), 3);
    assert_eq!(gpus("nvidia.com/gpu: 2, amd.com/gpu: 0"), 2);
    assert_eq!(gpus("nvidia.com/gpu: 0, nvidia.com/mig-1g.5gb: 1"), Value::Null);
    assert_eq!(resources("rayStartParams: {num-gpus: '0'}")["GPU"], 0);
}

#[test]
fn quantities_are_read_as_python_reads_them() {
    for (text, amount) in
        [("1K", 1000_i64), ("1_000", 1000), ("12e9", 12_000_000_000), ("1.5Ki", 1536), ("1e3k", 1_000_000)]
    {
        assert_eq!(resources(&format!("resources: {{ssd: '{text}'}}"))["ssd"], amount, "{text}");
    }
    for text in ["1ki", "8gi", "4GB", "", "Gi", "1,000", "inf", "-1"] {
        assert_eq!(config(&worker(&format!("resources: {{ssd: '{text}'}}"))), Value::Null, "{text}");
    }
}

#[test]
fn custom_resources_come_last_and_from_one_place() {
    assert_eq!(resources(r#"rayStartParams: {resources: '"{\"ssd\": 2, \"GPU\": 7}"'}"#)["GPU"], 7);
    let stated = resources("resources: {cpu: '2'}, rayStartParams: {resources: not-json}");
    assert_eq!((&stated["cpu"], &stated["CPU"]), (&json!(2), &json!(6)));
}

#[test]
fn a_tpu_slice_has_a_head_resource_named_after_its_cores() {
    let on = |accelerator: &str, topology: &str| {
        let labels = format!(
            "cloud.google.com/gke-tpu-accelerator: {accelerator}, cloud.google.com/gke-tpu-topology: {topology}"
        );
        let found = resources(&both("resources: {TPU: '4'}", pod(&format!("nodeSelector: {{{labels}}}"))));
        found.as_object().unwrap().keys().find(|name| name.ends_with("-head")).cloned()
    };
    assert_eq!(on("tpu-v4-podslice", "2x2x2").unwrap(), "TPU-v4-16-head");
    assert_eq!(on("tpu-v5-lite-podslice", "4X4").unwrap(), "TPU-v5litepod-16-head");
    assert_eq!(on("tpu-v3-slice", "4x4"), None);
}

#[test]
fn the_largest_counts_multiply() {
    let config = config(&worker("maxReplicas: null, numOfHosts: 2147483647"));
    assert_eq!(config["max_workers"], 2147483647_i64 * 2147483647);
}

#[test]
fn there_is_no_config_where_ray_raises() {
    for spec in [
        "workerGroupSpecs: null",
        "autoscalerOptions: {idleTimeoutSeconds: -1}",
        &worker("minReplicas: 9"),
        &worker("labels: {a: '-'}"),
    ] {
        assert_eq!(config(spec), Value::Null, "{spec}");
    }
    assert_eq!(config("workerGroupSpecs: []")["max_workers"], 0);
}

#[test]
fn what_only_the_autoscaler_cannot_read_is_an_error_only_with_it_on() {
    let float = worker(r#"rayStartParams: {resources: '''{"ssd": 2.0}'''}"#);
    let block = worker(r#"rayStartParams: {resources: "'{\"ssd\": 2}'\n"}"#);
    let (variable, unit) = (worker("rayStartParams: {num-cpus: $CORES}"), worker("resources: {memory: 4GB}"));
    expect(
        "raycluster",
        &[
            (float.clone(), "error ray/autoscaler-config rayStartParams.resources"),
            (fixed(float), ""),
            (block.clone(), "error ray/autoscaler-config rayStartParams.resources"),
            (fixed(block), ""),
            (variable.clone(), "error ray/autoscaler-config num-cpus"),
            (fixed(variable), ""),
            (unit.clone(), "error ray/autoscaler-config resources.memory"),
            (fixed(unit), "warning ray/resource-mismatch resources.memory"),
            ("workerGroupSpecs: null".into(), "error ray/autoscaler-config spec.workerGroupSpecs"),
            (fixed("workerGroupSpecs: null"), ""),
            ("workerGroupSpecs: []".into(), ""),
        ],
    );
    expect(
        "rayservice",
        &[("rayClusterConfig: {workerGroupSpecs: []}", "error ray/autoscaler-config workerGroupSpecs")],
    );
}

#[test]
fn the_nodes_and_the_autoscaler_must_agree() {
    let limit = |name: &str| ray(&format!("image: train, resources: {{limits: {{nvidia.com/gpu: null, {name}: 1}}}}"));
    expect(
        "raycluster",
        &[
            (worker("resources: {nvidia.com/gpu: '1'}"), "warning ray/resource-mismatch resources[nvidia.com/gpu]"),
            (worker("resources: {ssd: 1K}"), "warning ray/resource-mismatch resources.ssd"),
            (worker(&limit("nvidia.com/mig-1g.5gb")), "warning ray/resource-mismatch [nvidia.com/mig-1g.5gb]"),
            (worker(&both(limit("nvidia.com/mig-1g.5gb"), "rayStartParams: {num-gpus: '1'}")), ""),
            (worker(&limit("aws.amazon.com/neuroncore")), "warning ray/resource-mismatch [aws.amazon.com/neuroncore]"),
            (worker(&both(limit("aws.amazon.com/neuroncore"), "resources: {neuron_cores: '1'}")), ""),
            (fixed(worker(&limit("nvidia.com/mig-1g.5gb"))), ""),
        ],
    );
}
