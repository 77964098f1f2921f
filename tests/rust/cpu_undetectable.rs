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
fn only_a_container_that_does_ml_work_is_asked() {
    let gpu = "limits: {nvidia.com/gpu: 1}";
    let with = |fields: &str, limits: &str| {
        check(container(&format!("{{{fields}, resources: {{requests: null, {limits}}}}}")))
    };
    for (fields, limits) in [
        ("image: 'pytorch/pytorch:2.5.1'", ""),
        ("image: app, command: [torchrun, t.py]", ""),
        ("image: app", gpu),
        ("image: ubuntu, command: [python3, t.py]", gpu),
    ] {
        with(fields, limits).gives(&[OF_POD]);
    }
    for (fields, limits) in [
        ("image: 'redis:7.4'", ""),
        ("image: app, securityContext: {privileged: true}", gpu),
        ("image: trainer-controller-manager", ""),
        ("image: tensorflow/tensorflow, command: [tensorboard, --logdir=/logs]", ""),
        ("image: pytorch/pytorch, command: [sleep, infinity]", gpu),
        ("image: app, command: [bash, -c, 'nvidia-smi -L; sleep 9999 & wait']", gpu),
        ("image: 'nvcr.io/nvidia/k8s/cuda-sample:vectoradd'", gpu),
    ] {
        with(fields, limits).is_clean();
    }
}

#[test]
fn a_workload_gets_one_warning_that_points_at_its_other_groups() {
    let job = example("jobs/pytorchjob.yaml");
    let checked =
        check(with_spec(&job, &format!("pytorchReplicaSpecs: {{Master: {{{NO_CPU}}}, Worker: {{{NO_CPU}}}}}")));
    assert_eq!((checked.report.diagnostics.len(), checked.first().related.len()), (1, 1));
    let ray = |autoscales| {
        check(with_spec(&worker(autoscales, "{}"), &format!("headGroupSpec: {{{NO_CPU}, rayStartParams: null}}")))
    };
    assert_eq!([false, true].map(|autoscales| ray(autoscales).report.diagnostics.len()), [1, 2]);
}

#[test]
fn an_mpi_launcher_and_a_server_that_fills_its_node_need_none() {
    let launcher = "mpiReplicaSpecs: {Launcher: {template: {spec: {containers: {0: {resources: null}}}}}}";
    check(with_spec(&example("jobs/mpijob.yaml"), launcher)).is_clean();
    let server = |gpus: u32| {
        let main = format!("{{resources: {{requests: null, limits: {{cpu: null, nvidia.com/gpu: {gpus}}}}}}}");
        let spec = format!("template: {{spec: {{hostIPC: true, containers: {{0: {main}}}}}}}");
        check(with_spec(&example("jobs/deployment.yaml"), &spec)).report.diagnostics.len()
    };
    assert_eq!([server(1), server(8)], [1, 0]);
    let on_gke = "nodeSelector: {cloud.google.com/gke-accelerator: nvidia-l4}";
    check(pod(&format!(
        "{{{on_gke}, containers: {{0: {{resources: {{requests: null, limits: {{nvidia.com/gpu: 1}}}}}}}}}}"
    )))
    .is_clean();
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

#[test]
fn a_pod_that_takes_a_network_card_has_few_neighbours() {
    let with = |card: &str| {
        let found =
            check(container(&format!("resources: {{requests: null, limits: {{nvidia.com/gpu: 1, {card}: 1}}}}")));
        found.report.diagnostics.iter().any(|finding| finding.rule == "cpu/undetectable")
    };
    assert_eq!(["example.com/dongle", "vpc.amazonaws.com/efa", "rdma/hca"].map(with), [true, false, false]);
}
