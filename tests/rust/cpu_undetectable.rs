//! `cpu/undetectable`, for Ray and for every other workload.

use crate::support::{Site, check, container, example, pod, with_spec};

const NO_CPU: &str = "template: {spec: {containers: {0: {resources: {limits: {cpu: null}}}}}}";
const OF_POD: &str = "warning cpu/undetectable spec.containers[0].resources";
const OF_WORKER: &str = "cpu/undetectable spec.workerGroupSpecs[0].template.spec.containers[0].resources";

fn worker(autoscales: bool, fields: &str) -> String {
    let without_cpu = with_spec(&example("jobs/raycluster.yaml"), &format!("workerGroupSpecs: {{0: {{{NO_CPU}}}}}"));
    with_spec(&without_cpu, &format!("{{enableInTreeAutoscaling: {autoscales}, workerGroupSpecs: {{0: {fields}}}}}"))
}

fn limit_range(namespace: &str, item: &str) -> String {
    let metadata = format!("{{name: defaults, namespace: {namespace}}}");
    format!("{{apiVersion: v1, kind: LimitRange, metadata: {metadata}, spec: {{limits: [{item}]}}}}")
}

#[test]
fn it_is_an_error_only_with_the_autoscaler_on() {
    check(example("faults/undetectable-cpu.yaml")).gives(&[&format!("error {OF_WORKER}")]).says("group `trials`");
    check(worker(false, "{}")).gives(&[&format!("warning {OF_WORKER}")]).says("reserves none");
}

#[test]
fn every_ray_kind_is_read() {
    let cluster = format!("{{enableInTreeAutoscaling: true, headGroupSpec: {{{NO_CPU}}}}}");
    let site = Site::config("featureGates: {kuberay: {RayCronJob: true}}");
    for (kind, spec, path) in [
        ("rayjob", format!("rayClusterSpec: {cluster}"), "rayClusterSpec"),
        ("rayservice", format!("rayClusterConfig: {cluster}"), "rayClusterConfig"),
        ("raycronjob", format!("jobTemplate: {{rayClusterSpec: {cluster}}}"), "jobTemplate.rayClusterSpec"),
    ] {
        site.check(with_spec(&example(&format!("jobs/{kind}.yaml")), &spec))
            .gives(&[&format!(
                "error cpu/undetectable spec.{path}.headGroupSpec.template.spec.containers[0].resources"
            )])
            .says("The head group");
    }
}

#[test]
fn any_of_rays_four_sources_will_do_and_zero_counts() {
    for source in [
        "{resources: {CPU: '0'}}",
        "{rayStartParams: {num-cpus: '0'}}",
        "{template: {spec: {containers: {0: {resources: {limits: {cpu: 1}}}}}}}",
        "{template: {spec: {containers: {0: {resources: {requests: {cpu: 500m}}}}}}}",
    ] {
        check(worker(true, source)).is_clean();
    }
}

#[test]
fn ray_reads_nothing_but_the_first_container() {
    let error = format!("error {OF_WORKER}");
    let sidecar = "{name: logs, image: 'fluent/fluent-bit:3', resources: {limits: {cpu: 1}}}";
    check(worker(true, &format!("{{template: {{spec: {{containers: {{1: {sidecar}}}}}}}}}"))).gives(&[&error]);
    check(worker(true, "{template: {spec: {resources: {limits: {cpu: 4}}}}}")).gives(&[&error]);
    Site::cluster(&limit_range("ml", "{type: Container, default: {cpu: 1}}"))
        .check(worker(true, "{}"))
        .gives(&[&error]);
}

#[test]
fn a_lower_case_cpu_is_named_as_the_cause() {
    check(worker(true, "{resources: {cpu: '4'}}"))
        .gives(&[&format!("error {OF_WORKER}")])
        .says("Rename `cpu` to `CPU`");
    check(worker(false, "{resources: {cpu: '4'}}")).is_clean();
}

#[test]
fn other_pods_may_state_it_at_pod_level() {
    check(container("resources: null")).gives(&[OF_POD]).says("Container `main` of the pod");
    check(pod("{resources: {requests: {cpu: 2}}, containers: {0: {resources: null}}}")).is_clean();
}

#[test]
fn other_pods_may_get_it_from_their_namespaces_limit_range() {
    let manifest = container("resources: null");
    for key in ["default", "defaultRequest", "max", "min"] {
        let range = limit_range("default", &format!("{{type: Container, {key}: {{cpu: 1}}}}"));
        Site::cluster(&range).check(&manifest).is_clean();
    }
    for range in [
        limit_range("other", "{type: Container, default: {cpu: 1}}"),
        limit_range("default", "{type: Container, default: {memory: 1Gi}}"),
    ] {
        Site::cluster(&range).check(&manifest).gives(&[OF_POD]);
    }
}
