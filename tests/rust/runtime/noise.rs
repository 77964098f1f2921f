//! Habits of real repositories that look like faults, beside the faults themselves.

use super::{env, expect, gpus, job, pod, run, template};

#[test]
fn a_library_path_that_extends_itself_matters_only_for_gkes_driver() {
    let with = |fields: &str, value: &str| pod(fields, &env(&format!("LD_LIBRARY_PATH={value}")));
    let gke = "nodeSelector: {cloud.google.com/gke-accelerator: nvidia-l4}";
    expect(&[
        (with("", "/opt/lib:$LD_LIBRARY_PATH"), ""),
        (with(gke, "${LD_LIBRARY_PATH}:/usr/local/nvidia/lib64"), ""),
        (with(gke, "/opt/lib:$(LD_LIBRARY_PATH)"), "warning unexpanded-env"),
    ]);
}

#[test]
fn a_startup_probe_is_trusted_further_than_a_liveness_probe() {
    let with = |probe: &str| {
        let probe = format!("{probe}: {{httpGet: {{port: 8000}}, periodSeconds: 5, failureThreshold: 30}}");
        pod("", &format!("{}, {probe}", run("vllm serve /m")))
    };
    expect(&[(with("startupProbe"), ""), (with("livenessProbe"), "warning probe-kills-load")]);
}

#[test]
fn ko_fills_in_its_own_references() {
    expect(&[(pod("", "image: 'ko://example.com/keeper/cmd/run'"), "")]);
}

#[test]
fn a_controllers_gpu_count_is_for_other_pods() {
    let service = |container: &str| {
        let container = format!("image: app, resources: {{limits: {{nvidia.com/gpu: null}}}}, {container}");
        job("deployment", &format!("template: {}", template("", &container)))
    };
    expect(&[
        (service("args: [--gpus-per-node, '4']"), ""),
        (service(&run("python serve.py --num-gpus 4")), "warning gpu-not-requested"),
    ]);
}

#[test]
fn an_mpi_worker_needs_shared_memory_only_for_nccl() {
    let with = |line: &str| {
        let launcher = template("", &format!("image: app, args: null, {}", run(line)));
        let worker = template("hostIPC: false", &format!("image: app, volumeMounts: null, {}", gpus(2)));
        job(
            "mpijob",
            &format!("mpiReplicaSpecs: {{Launcher: {{template: {launcher}}}, Worker: {{template: {worker}}}}}"),
        )
    };
    expect(&[
        (with("mpirun -np 2 copyrate"), ""),
        (with("mpirun -np 2 all_reduce_perf"), "warning shared-memory"),
        (with("mpirun -np 2 python train.py"), "warning shared-memory"),
    ]);
}

#[test]
fn kuberays_own_init_container_ends_whatever_its_image() {
    let worker = template("", "image: 'vllm/vllm-openai:v0.9.0'");
    let groups = format!("headGroupSpec: {{template: {worker}}}, workerGroupSpecs: {{0: {{template: {worker}}}}}");
    expect(&[(job("raycluster", &groups), "")]);
}

#[test]
fn a_deprecated_version_is_reported_once_in_a_file() {
    let flavor =
        |name: &str| format!("apiVersion: kueue.x-k8s.io/v1beta1\nkind: ResourceFlavor\nmetadata: {{name: {name}}}\n");
    crate::support::check([flavor("spot"), flavor("reserved")].join("---\n"))
        .gives(&["warning schema/deprecated-version apiVersion"]);
}

#[test]
fn a_probe_may_change_only_the_timings_of_a_preset() {
    crate::support::check(
        "{apiVersion: serving.kserve.io/v1alpha1, kind: LLMInferenceService, metadata: {name: chat}, spec: {
          model: {uri: 'hf://example/chat', name: chat},
          template: {containers: [{name: main, resources: {limits: {cpu: 4}}, livenessProbe: {periodSeconds: 300}}]}}}",
    )
    .is_clean();
}
