//! Model servers, their probes and their Services.

use super::*;

const VLLM: &str = "image: 'vllm/vllm-openai:v0.12.0', args: [m]";

/// The Deployment `ranker`, of two pods with one GPU each.
pub(super) fn server(pod: &str, container: &str) -> String {
    let bare = job(
        "deployment",
        "template: {spec: {containers: {0: {env: null, ports: null, readinessProbe: null, image: server}}}}",
    );
    with_spec(&bare, &format!("template: {}", template(pod, container)))
}

pub(super) fn service(name: &str, spec: &str) -> String {
    format!("{{apiVersion: v1, kind: Service, metadata: {{name: {name}, namespace: ml}}, spec: {{{spec}}}}}")
}

#[test]
fn a_service_named_like_the_server() {
    let vllm = service("vllm", "ports: [{port: 8000}]");
    expect_on(
        &vllm,
        &[
            (server("", VLLM), "error service-link"),
            (server("", &bash("vllm serve m")), "error service-link"),
            (server("", "image: registry.example/vllm-runtime"), "warning service-link"),
            (server("enableServiceLinks: false", VLLM), ""),
            (server("", &format!("{VLLM}, {}", env("VLLM_PORT=8001"))), ""),
            (server("", &bash("unset VLLM_PORT; vllm serve m")), ""),
            (patch(&server("", VLLM), "metadata: {namespace: other}"), ""),
            (server("", &run("python app.py")), ""),
        ],
    );
    expect(&[(format!("{}\n---\n{vllm}", server("", VLLM)), "error service-link")]);
    for harmless in [service("vllm", "clusterIP: None"), service("vllm-chat", "ports: [{port: 8000}]")] {
        expect_on(&harmless, &[(server("", VLLM), "")]);
    }
}

#[test]
fn probes_must_wait_for_the_model() {
    const KILLS: &str = "warning probe-kills-load";
    let probed = |container: &str, probe: &str, times: &str| {
        server("", &format!("{container}, {probe}: {{httpGet: {{port: 8000}}, {times}}}"))
    };
    expect(&[
        (probed(VLLM, "livenessProbe", "initialDelaySeconds: 60"), KILLS),
        (probed(VLLM, "startupProbe", "failureThreshold: 6"), KILLS),
        (probed(&run("tritonserver --model-repository=/m"), "livenessProbe", ""), KILLS),
        (probed("image: nvcr.io/nim/meta/llama", "livenessProbe", ""), KILLS),
        (probed(&env("MODEL_ID=m"), "livenessProbe", ""), KILLS),
        (server("", &format!("{VLLM}, livenessProbe: {{exec: {{command: [curl, 'http://localhost:8000']}}}}")), KILLS),
        (probed(VLLM, "livenessProbe", "initialDelaySeconds: 300"), ""),
        (probed(VLLM, "readinessProbe", ""), ""),
        (probed(&run("jupyter lab"), "livenessProbe", ""), ""),
    ]);
}

#[test]
fn probes_must_reach_the_server() {
    const ASTRAY: &str = "warning unreachable-port";
    let probed =
        |line: &str, port: &str| server("", &format!("{}, readinessProbe: {{tcpSocket: {{port: {port}}}}}", run(line)));
    expect(&[
        (probed("vllm serve m --port 8080", "8000"), ASTRAY),
        (probed("vllm serve m --host 127.0.0.1", "8000"), ASTRAY),
        (probed("python3 -m sglang.launch_server", "30000"), ASTRAY),
        (probed("./serve", "http"), ASTRAY),
        (probed("python3 -m sglang.launch_server --host 0.0.0.0", "30000"), ""),
        (probed("vllm serve m --config a.yaml", "9000"), ""),
    ]);
}

#[test]
fn services_must_reach_the_server() {
    let on = |name: &str, spec: &str, expected| expect_on(&service(name, spec), &[(server("", VLLM), expected)]);
    on("chat", "selector: {app: ranker}, ports: [{port: 80}]", "warning service-mismatch");
    on("chat", "selector: {app: ranker}, ports: [{port: 80, targetPort: http}]", "warning service-mismatch");
    on("ranker", "selector: {app: rankr}, ports: [{port: 8000}]", "warning service-mismatch");
    on("chat", "selector: {app: ranker}, ports: [{port: 80, targetPort: 8000}]", "");
    on("chat", "selector: {app: other}, ports: [{port: 80}]", "");
}

#[test]
fn peers_must_start_and_resolve_before_they_are_ready() {
    let container = format!(
        "{}, {}, readinessProbe: {{httpGet: {{port: 8000}}}}",
        gpus(1),
        bash("vllm serve m -pp 3 --nnodes 3 --node-rank ${HOSTNAME##*-} --master-addr vector-index-0.vector-index")
    );
    let set = job("statefulset", &format!("template: {}", template("", &container)));
    let headless =
        |more: &str| service("vector-index", &format!("clusterIP: None, selector: {{app: vector-index}}, {more}"));
    expect_on(&headless(""), &[(set.clone(), "warning service-mismatch")]);
    expect_on(
        &headless("publishNotReadyAddresses: true"),
        &[(with_spec(&set, "podManagementPolicy: null"), "warning rendezvous"), (set, "")],
    );
}

#[test]
fn an_update_needs_room_for_one_pod_more() {
    let node = |gpus: u32| {
        format!(
            "{{apiVersion: v1, kind: Node, metadata: {{name: a}}, status: {{allocatable: {{cpu: 32, memory: 128Gi, pods: 110, nvidia.com/gpu: {gpus}}}}}}}"
        )
    };
    let by_default = job("deployment", "strategy: null");
    let recreated = with_spec(&by_default, "strategy: {type: Recreate}");
    expect_on(&node(2), &[(by_default.clone(), "warning stuck-rollout"), (recreated, "")]);
    expect_on(&node(3), &[(by_default, "")]);
}

#[test]
fn caches_need_a_writable_folder() {
    const CANNOT: &str = "warning unwritable-path";
    const USER: &str = "securityContext: {runAsUser: 1000}";
    let mounted = |more: &str, variables: &str| {
        let container = format!("{VLLM}, volumeMounts: [{{name: a, mountPath: /cache, {more}}}], {}", env(variables));
        server("volumes: [{name: a, persistentVolumeClaim: {claimName: a}}]", &container)
    };
    expect(&[
        (server(USER, VLLM), CANNOT),
        (server("", &format!("{VLLM}, securityContext: {{readOnlyRootFilesystem: true}}")), CANNOT),
        (server(USER, &format!("{VLLM}, {}", env("HOME=/tmp"))), ""),
        (mounted("readOnly: true", "HF_HOME=/cache/hf"), CANNOT),
        (mounted("readOnly: true", "HF_HOME=/cache/hf HF_HUB_OFFLINE=1"), ""),
        (mounted("", "HF_HOME=/cache/hf"), ""),
    ]);
}
