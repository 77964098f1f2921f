//! The pods that KubeRay builds, as the plan and the pod rules see them.

use serde_json::{Value, json};

use super::{both, expect, fixed, head, manifest, pod, ray, worker};
use crate::support::plan;

fn group(kind: &str, spec: &str, index: usize) -> Value {
    plan(&manifest(kind, spec))["groups"][index].clone()
}

fn counts(spec: &str) -> [u64; 3] {
    let workers = group("raycluster", spec, 1);
    ["minReplicas", "replicas", "maxReplicas"].map(|key| workers[key].as_u64().unwrap())
}

#[test]
fn replicas_are_clamped_and_multiplied_by_hosts() {
    assert_eq!(counts(&worker("replicas: 9, numOfHosts: 2")), [2, 8, 8]);
    assert_eq!(counts(&worker("replicas: null, minReplicas: 3")), [3, 3, 4]);
    assert_eq!(counts(&fixed(worker("replicas: 2"))), [2, 2, 2]);
    assert_eq!(counts(&fixed(worker("suspend: true"))), [0, 0, 0]);
    assert_eq!(counts(&worker("replicas: null, minReplicas: null, maxReplicas: null")), [0, 0, 2147483647]);
}

#[test]
fn a_suspended_cluster_is_planned_as_it_will_run() {
    assert_eq!(plan(&manifest("raycluster", "suspend: true"))["totals"]["pods"], 2);
}

#[test]
fn the_autoscaler_is_a_sidecar_of_the_head() {
    let requests = |spec: &str| group("raycluster", spec, 0)["requests"].clone();
    assert_eq!(requests(""), json!({"cpu": "2500m", "memory": "8704Mi"}));
    assert_eq!(requests("enableInTreeAutoscaling: false"), json!({"cpu": "2", "memory": "8Gi"}));
    assert_eq!(requests("autoscalerOptions: {resources: {requests: {cpu: 1}}}"), json!({"cpu": "3", "memory": "8Gi"}));
}

#[test]
fn a_tiny_worker_is_as_large_as_its_init_container() {
    let tiny = worker(&ray("resources: {limits: {cpu: 100m, memory: 64Mi, nvidia.com/gpu: null}}"));
    assert_eq!(group("raycluster", &tiny, 1)["requests"], json!({"cpu": "200m", "memory": "256Mi"}));
}

#[test]
fn the_collector_runs_in_every_pod() {
    let spec = "historyServerOptions: {collectorOptions: {image: collector}}";
    assert_eq!(group("raycluster", spec, 1)["requests"]["cpu"], "6050m");
}

#[test]
fn the_submitter_is_a_pod_a_sidecar_or_nothing() {
    let submitter = group("rayjob", "", 2);
    assert_eq!(submitter["role"], "submitter");
    assert_eq!(submitter["requests"], json!({"cpu": "500m", "memory": "200Mi"}));
    assert_eq!(group("rayjob", "submissionMode: SidecarMode", 0)["requests"]["cpu"], "2500m");
    for mode in ["SidecarMode", "HTTPMode", "InteractiveMode"] {
        assert_eq!(group("rayjob", &format!("submissionMode: {mode}"), 2), Value::Null);
    }
    assert_eq!(group("raycronjob", "", 2)["role"], "submitter");
}

#[test]
fn a_job_that_selects_a_cluster_starts_none() {
    assert_eq!(plan(&manifest("rayjob", "clusterSelector: {ray.io/cluster: workbench}"))["totals"]["pods"], 0);
}

#[test]
fn other_containers_may_mount_the_volumes_that_kuberay_adds() {
    let mounting = |volume: &str| {
        pod(&format!(
            "containers: {{1: {{name: side, image: side, volumeMounts: [{{name: {volume}, mountPath: /a}}]}}}}"
        ))
    };
    expect(
        "raycluster",
        &[
            (head(&mounting("ray-logs")), ""),
            (worker(&mounting("shared-mem")), ""),
            (both("tlsOptions: {enabled: true}", worker(&mounting("ray-tls"))), ""),
            (both("gcsFaultToleranceOptions: {backend: rocksdb}", head(&mounting("gcs-storage"))), ""),
            (both("authOptions: {mode: token, enableK8sTokenAuth: true}", head(&mounting("ray-token"))), ""),
            (worker(&mounting("ray-logs")), "error k8s/unknown-volume containers[1].volumeMounts[0].name"),
        ],
    );
}

#[test]
fn what_kuberay_overwrites_is_not_faulted() {
    let own_shm =
        "volumes: [{name: shm, emptyDir: {}}], containers: {0: {volumeMounts: [{name: shm, mountPath: /dev/shm}]}}";
    expect(
        "raycluster",
        &[
            (worker("template: {metadata: {name: 'Not A Name', labels: {ray.io/group: 'not a value'}}}"), ""),
            (worker("labels: {tier: gold}, template: {metadata: {labels: {tier: 'not a value'}}}"), ""),
            (worker(&ray("command: ['echo one two']")), ""),
            (worker(&pod(own_shm)), ""),
            (worker(&pod("hostNetwork: true, dnsPolicy: ClusterFirstWithHostNet")), ""),
        ],
    );
}

#[test]
fn a_mistake_that_kuberay_copies_gives_one_finding() {
    expect(
        "rayjob",
        &[(
            format!("rayClusterSpec: {{{}}}", head(&ray("image: null"))),
            "error k8s/invalid-container containers[0].image",
        )],
    );
    expect(
        "raycluster",
        &[
            (worker(&ray("image: ' ray'")), "error k8s/invalid-container containers[0].image"),
            (worker(&ray("env: [{name: 'A=B', value: c}]")), "error k8s/invalid-env env[0].name"),
            (
                worker(&ray("volumeMounts: [{name: data, mountPath: /a}]")),
                "error k8s/unknown-volume volumeMounts[0].name",
            ),
            (
                worker(&ray("securityContext: {runAsUser: -1}")),
                "error k8s/invalid-security-context securityContext.runAsUser",
            ),
            (worker(&ray("resources: {limits: {memory: -1Gi}}")), "error k8s/resource-amount limits.memory"),
            (worker("labels: {tier: 'not a value'}"), "error label/syntax [0].labels.tier"),
        ],
    );
}

#[test]
fn faults_in_added_containers_point_at_the_users_lines() {
    let above = "autoscalerOptions: {resources: {requests: {cpu: 2}, limits: {cpu: 1}}}";
    expect(
        "raycluster",
        &[
            (above, "error k8s/request-above-limit spec.autoscalerOptions.resources.requests.cpu"),
            (
                "autoscalerOptions: {volumeMounts: [{name: a, mountPath: /a}]}",
                "error k8s/unknown-volume Options.volumeMounts[0].name",
            ),
        ],
    );
    let submitter = "submitterPodTemplate: {spec: {containers: [{name: submit, image: ray}]}}";
    expect(
        "rayjob",
        &[
            (submitter, "error k8s/restart-policy spec.submitterPodTemplate.spec.restartPolicy"),
            ("submitterConfig: {backoffLimit: -1}", "error k8s/invalid-job spec.submitterConfig.backoffLimit"),
        ],
    );
}
