//! Jobs that work, though they look like those that an error is for.

use super::*;
use crate::support::check;

#[test]
fn windows_is_known_by_the_node_that_the_pod_selects() {
    let selector = "nodeSelector: {kubernetes.io/os: windows}";
    let affinity = "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms:
        [{matchExpressions: [{key: kubernetes.io/os, operator: In, values: [windows]}]}]}}}";
    let script = "command: [/scripts/run.cmd], volumeMounts: [{name: scripts, mountPath: /scripts}]";
    expect(&[
        (pod(selector, "command: [powershell -File run.ps1]"), ""),
        (pod(affinity, "command: [powershell -File run.ps1]"), ""),
        (pod(selector, "securityContext: {runAsNonRoot: true, runAsUser: 0}"), ""),
        (pod(&format!("{selector}, volumes: [{{name: scripts, configMap: {{name: a}}}}]"), script), ""),
    ]);
}

#[test]
fn an_images_entrypoint_script_may_interpret_its_argument() {
    let container =
        "command: [/entrypoint.sh, /scripts/run.sh, --fast], volumeMounts: [{name: scripts, mountPath: /scripts}]";
    expect(&[(pod("volumes: [{name: scripts, configMap: {name: a}}]", container), "warning mounted-script")]);
}

#[test]
fn other_tools_markers_in_an_image_are_placeholders_too() {
    for image in ["((registry))/train:1", "train:@@TAG@@"] {
        expect(&[(pod("", &format!("image: '{image}'")), "warning image-reference")]);
    }
}

#[test]
fn a_runtime_may_give_the_command_and_the_labels_that_a_train_job_lacks() {
    let train_job =
        |trainer: &str| job("trainjob", &format!("trainer: {{command: null, numProcPerNode: null, {trainer}}}"));
    expect(&[(train_job("image: 'vllm/vllm-openai:v0.12.0', args: [python, t.py]"), "warning program-option")]);
    let on_tpus = train_job("image: train, resourcesPerNode: {limits: {nvidia.com/gpu: null, google.com/tpu: 4}}");
    let gke = "{apiVersion: willrun/v1, kind: ClusterFacts, provider: gke}";
    expect_on(gke, &[(on_tpus, "warning accelerator/tpu-selector")]);
}

#[test]
fn a_newer_tpu_may_name_its_slices_in_another_way() {
    let selector =
        "nodeSelector: {cloud.google.com/gke-tpu-accelerator: tpu9, cloud.google.com/gke-tpu-topology: 2x2x2x2}";
    expect(&[(pod(selector, ""), "warning accelerator/tpu-topology")]);
}

#[test]
fn a_container_may_install_what_its_device_needs() {
    let on_neuron = |script: &str| {
        let image = "image: 'pytorch/pytorch:2.5.1-cuda12.4-cudnn9-runtime'";
        pod("", &format!("{image}, resources: {{limits: {{aws.amazon.com/neuron: 1}}}}, {}", bash(script)))
    };
    expect(&[
        (on_neuron("python t.py"), "error accelerator/wrong-build"),
        (on_neuron("pip install torch-neuronx && python t.py"), "warning accelerator/wrong-build"),
    ]);
}

#[test]
fn tf32_is_no_framework() {
    let beside = "{name: score, image: 'score:2-tf32'}";
    check(crate::support::pod(&format!("containers: {{0: {{image: pytorch/pytorch}}, 1: {beside}}}"))).is_clean();
}

#[test]
fn a_java_property_may_hold_the_text_of_a_heap_option() {
    expect(&[(job("sparkapplication", "driver: {javaOptions: -Dchild.options=-Xmx1g}"), "")]);
}

#[test]
fn torchx_takes_a_count_of_devices_as_text() {
    let devices = "roles: {0: {resource: {devices: {vpc.amazonaws.com/efa: '1'}}}}";
    check(patch(&example("jobs/appdef.json"), devices)).is_clean();
}

#[test]
fn a_newer_kubelet_may_have_further_cpu_options() {
    let config = "{apiVersion: kubelet.config.k8s.io/v1beta1, kind: KubeletConfiguration, cpuManagerPolicy: static,
        kubeReserved: {cpu: 200m}, cpuManagerPolicyOptions: {spread-by-die: 'true'}}";
    let errors = |version| Site::version(version).check(config).report.summary.errors;
    assert_eq!([errors("1.34"), errors("1.36")], [1, 0]);
}

#[test]
fn a_service_is_no_proof_where_the_variable_may_be_unread_or_replaced() {
    let service = "{apiVersion: v1, kind: Service, metadata: {name: vllm}, spec: {ports: [{port: 8000}]}}";
    let server = |tag: &str, script: &str| gpu_pod(1, &format!("image: 'vllm/vllm-openai:{tag}', {}", bash(script)));
    expect_on(
        service,
        &[
            (server("v0.12.0", "vllm serve m"), "error service-link"),
            (server("v0.12.0", "source site.sh; vllm serve m"), "warning service-link"),
            (server("v0.3.3", "python -m vllm.entrypoints.openai.api_server"), "warning service-link"),
        ],
    );
}
