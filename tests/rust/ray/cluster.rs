//! What KubeRay refuses in a cluster's spec, and in the names of all four kinds.

use super::{both, check, expect, fixed, head, head_env, manifest, pod, ray, worker};
use crate::support::{Site, patch};

const V2: &str = "autoscalerOptions: {version: v2}";
const V2_VARIABLE: &str = "RAY_enable_autoscaler_v2";

fn with_metadata(kind: &str, spec: &str, metadata: &str) -> String {
    patch(&manifest(kind, spec), &format!("metadata: {{{metadata}}}"))
}

#[test]
fn each_kind_has_its_own_longest_name() {
    for (kind, longest) in [("raycluster", 53), ("rayjob", 47), ("rayservice", 47), ("raycronjob", 36)] {
        let named = |name: &str| check(&with_metadata(kind, "", &format!("name: {name}")));
        named(&"a".repeat(longest)).is_clean();
        for name in ["a".repeat(longest + 1), "7b".to_owned(), "a.b".to_owned()] {
            named(&name).gives(&["error ray/name metadata.name"]);
        }
    }
    check(&with_metadata("rayjob", "", &format!("name: null, generateName: {}", "a".repeat(43))))
        .gives(&["error ray/name metadata.generateName"]);
}

#[test]
fn group_names() {
    let named = |name: &str, hosts: u8| worker(&format!("groupName: '{name}', numOfHosts: {hosts}"));
    let refused = "error ray/group-name groupName";
    expect(
        "raycluster",
        &[
            (named("GPU.large", 1), ""),
            (named("a_b", 1), refused),
            (named("a..b", 1), refused),
            (named("a-", 1), refused),
            (named(&format!("{}_b", "a".repeat(45)), 1), ""),
            (named(&"a".repeat(63), 1), ""),
            (named(&"a".repeat(64), 1), refused),
            (named(&"a".repeat(57), 2), ""),
            (named(&"a".repeat(58), 2), refused),
            (named("headgroup", 1), "warning ray/duplicate-group groupName"),
        ],
    );
}

#[test]
fn counts() {
    expect(
        "raycluster",
        &[
            (worker("minReplicas: -1"), "error ray/replicas minReplicas"),
            (worker("maxReplicas: -1"), "error ray/replicas maxReplicas"),
            (worker("minReplicas: 5"), "error ray/replicas minReplicas"),
            (worker("replicas: 5"), "warning ray/replicas ].replicas"),
            (worker("replicas: 0"), "warning ray/replicas ].replicas"),
            (worker("replicas: null"), ""),
            (worker("numOfHosts: 0"), "warning ray/replicas numOfHosts"),
            (worker("numOfHosts: -1"), "error ray/replicas numOfHosts"),
            (worker("suspend: true"), "error ray/suspended-group suspend"),
            (fixed(worker("suspend: true")), ""),
        ],
    );
}

#[test]
fn a_group_needs_a_container() {
    expect(
        "raycluster",
        &[
            (head(&pod("containers: []")), "error k8s/invalid-container spec.containers"),
            (worker("template: {spec: null}"), "error k8s/invalid-container template.spec"),
        ],
    );
}

#[test]
fn resources_and_labels_have_one_place() {
    expect(
        "raycluster",
        &[
            (
                worker("resources: {ssd: '1'}, rayStartParams: {num-cpus: '1', memory: 2Gi}"),
                "error ray/resources-twice num-cpus",
            ),
            (worker("resources: {}, rayStartParams: {num-cpus: '1'}"), ""),
            (worker("resources: {CPU: '1'}, rayStartParams: {num-cpus: ''}"), "warning ray/resources-twice num-cpus"),
            (worker("resources: {ssd: '1'}, rayStartParams: {num-cpus: ''}"), "error ray/resources-twice num-cpus"),
            (worker("rayStartParams: {labels: ''}"), "error ray/labels-param rayStartParams.labels"),
        ],
    );
}

#[test]
fn the_autoscalers_version() {
    let restarts = worker(&pod("restartPolicy: OnFailure"));
    expect(
        "raycluster",
        &[
            (worker("idleTimeoutSeconds: 5"), "error ray/autoscaler-version idleTimeoutSeconds"),
            (worker("idleTimeoutSeconds: -5"), "error ray/autoscaler-config idleTimeoutSeconds"),
            (both(V2, worker("idleTimeoutSeconds: 5, priority: 1")), ""),
            (both(head_env(V2_VARIABLE, "1"), worker("idleTimeoutSeconds: 5")), ""),
            (both(head_env(V2_VARIABLE, "True"), worker("priority: 1")), "error ray/autoscaler-version priority"),
            (worker("priority: 0"), ""),
            (fixed(head_env(V2_VARIABLE, "true")), "error ray/autoscaler-version env[0].value"),
            (fixed(head_env(V2_VARIABLE, "0")), ""),
            (both(V2, head_env(V2_VARIABLE, "0")), "error ray/autoscaler-version env[0].name"),
            (both(V2, &restarts), "error ray/autoscaler-version restartPolicy"),
            (both("autoscalerOptions: {version: v1}", &restarts), "warning ray/autoscaler-version restartPolicy"),
            (fixed(both(V2, &restarts)), ""),
            (restarts, ""),
        ],
    );
}

#[test]
fn versions_compare_as_numbers() {
    let (token, k8s) = ("authOptions: {mode: token}", "authOptions: {mode: token, enableK8sTokenAuth: true}");
    expect(
        "raycluster",
        &[
            (both("rayVersion: '2.9.0'", token), "error ray/old-version authOptions.mode"),
            (both("rayVersion: nightly", token), "error ray/old-version authOptions.mode"),
            (both("rayVersion: null", token), "error ray/old-version authOptions.mode"),
            (both("rayVersion: 2.52", token), "error schema/wrong-type rayVersion"),
            (both("rayVersion: v2.52", token), ""),
            (both("rayVersion: 2.54.9", k8s), "error ray/old-version enableK8sTokenAuth"),
            (both("rayVersion: 2.55.0rc1", k8s), ""),
            (both(both("rayVersion: 2.55.1", V2), worker("priority: -1")), "error ray/old-version priority"),
        ],
    );
}

#[test]
fn kubernetes_tokens() {
    expect(
        "raycluster",
        &[
            ("authOptions: {mode: disabled, enableK8sTokenAuth: true}", "error ray/auth enableK8sTokenAuth"),
            ("authOptions: {mode: token, enableK8sTokenAuth: true, secretName: a}", "error ray/auth secretName"),
            ("authOptions: {mode: token, secretName: a}", ""),
        ],
    );
    let inside = "rayClusterConfig: {authOptions: {mode: token, enableK8sTokenAuth: true}}";
    expect("rayservice", &[(inside, "error ray/auth enableK8sTokenAuth")]);
}

#[test]
fn fault_tolerance() {
    let options = |fields: &str| format!("gcsFaultToleranceOptions: {{{fields}}}");
    let in_env = "error ray/fault-tolerance env[0].name";
    expect(
        "raycluster",
        &[
            (head_env("RAY_REDIS_ADDRESS", "redis"), in_env),
            (head_env("REDIS_USERNAME", "ray"), in_env),
            (head_env("REDIS_PASSWORD", "secret"), ""),
            (both(options(""), head_env("REDIS_PASSWORD", "secret")), in_env),
            (both(options(""), head_env("RAY_REDIS_ADDRESS", "redis")), in_env),
            (head("rayStartParams: {redis-username: ray}"), "error ray/fault-tolerance redis-username"),
            (options("storage: {}"), "error ray/fault-tolerance storage"),
            (options("backend: rocksdb, redisAddress: ''"), ""),
            (options("backend: rocksdb, redisPassword: {}"), "error ray/fault-tolerance redisPassword"),
            (options("backend: rocksdb, storage: {claimName: a, size: 1Gi}"), "error ray/fault-tolerance size"),
            (options("backend: rocksdb, storage: {claimName: a, accessModes: []}"), ""),
        ],
    );
}

#[test]
fn fault_tolerance_by_annotation() {
    let annotated =
        |kind, spec: &str, entry: &str| check(&with_metadata(kind, spec, &format!("annotations: {{{entry}}}")));
    let (address, options) = (head_env("RAY_REDIS_ADDRESS", "redis"), "gcsFaultToleranceOptions: {}");
    annotated("raycluster", &address, "ray.io/ft-enabled: 'TRUE'").is_clean();
    for key in ["ray.io/ft-enabled", "ray.io/external-storage-namespace"] {
        annotated("raycluster", options, &format!("{key}: 'false'"))
            .gives(&[&format!("error ray/fault-tolerance metadata.annotations[{key}]")]);
    }
    let in_cron = format!("jobTemplate: {{rayClusterSpec: {{{address}}}}}");
    annotated("raycronjob", &in_cron, "ray.io/ft-enabled: 'true'").says("with fault tolerance off");
}

#[test]
fn a_password_is_never_quoted() {
    let spec = both("gcsFaultToleranceOptions: {}", head("rayStartParams: {redis-password: 'open sesame'}"));
    for spec in [spec, head("rayStartParams: {redis-password: 'open sesame'}")] {
        assert!(!check(&manifest("raycluster", &spec)).first().message.contains("sesame"));
    }
}

#[test]
fn network_policy() {
    let policy = |fields: &str| format!("networkPolicy: {{{fields}}}");
    expect(
        "raycluster",
        &[
            (policy("mode: DenyAllIngress, worker: {egressRules: [{}]}"), "error ray/network-policy egressRules"),
            (policy("mode: DenyAllIngress, worker: {egressRules: [], ingressRules: [{}]}"), ""),
            (
                policy("mode: DenyAllEgress, workerGroups: [{groupName: gpu, ingressRules: [{}]}]"),
                "error ray/network-policy ingressRules",
            ),
            (policy("workerGroups: [{groupName: cpu}]"), "error ray/network-policy workerGroups[0].groupName"),
            (both(policy(""), worker("groupName: GPU")), "error ray/network-policy workerGroupSpecs[0].groupName"),
        ],
    );
}

#[test]
fn names_that_kuberay_uses() {
    let (tls, rocksdb) = ("tlsOptions: {enabled: true}", "gcsFaultToleranceOptions: {backend: rocksdb}");
    let mount = pod(
        "volumes: [{name: a, emptyDir: {}}], containers: {0: {volumeMounts: [{name: a, mountPath: /etc/ray/tls}]}}",
    );
    let in_env = "error ray/reserved-name env[0].name";
    expect(
        "raycluster",
        &[
            (both(tls, head_env("RAY_TLS_CA_CERT", "/ca")), in_env),
            (both("tlsOptions: {enabled: false}", head_env("RAY_USE_TLS", "1")), ""),
            (both(tls, worker(&mount)), "error ray/reserved-name mountPath"),
            (both(tls, "autoscalerOptions: {env: [{name: RAY_USE_TLS, value: '1'}]}"), in_env),
            (both(rocksdb, head_env("RAY_gcs_storage", "a")), in_env),
            (
                both(rocksdb, head(&pod("volumes: [{name: gcs-storage, emptyDir: {}}]"))),
                "error ray/reserved-name volumes[0].name",
            ),
            ("autoscalerOptions: {env: [{name: KUBERAY_GEN_AUTOSCALER_START_CMD}]}".into(), in_env),
            (head(&ray("name: autoscaler")), "error ray/reserved-name containers[0].name"),
            (fixed(head(&ray("name: autoscaler"))), ""),
            (worker(&ray("name: wait-gcs-ready")), "error ray/reserved-name containers[0].name"),
            (worker(&pod("initContainers: [{name: wait-gcs-ready, image: a}]")), "warning ray/reserved-name [0].name"),
        ],
    );
}

#[test]
fn the_history_collector() {
    let collector = |variables: &str| {
        let item = |pair: &str| pair.split_once('=').map(|(name, value)| format!("{{name: {name}, value: '{value}'}}"));
        let items: Vec<_> = variables.split(' ').filter_map(item).collect();
        format!("historyServerOptions: {{collectorOptions: {{image: collector, env: [{}]}}}}", items.join(", "))
    };
    let lacks = "error ray/history-server collectorOptions.env";
    let azure = "STORAGE_BACKEND=AzureBlob AZURE_STORAGE_ACCOUNT_URL=a";
    expect(
        "raycluster",
        &[
            ("historyServerOptions: {}".to_owned(), "error ray/history-server collectorOptions"),
            (collector("STORAGE_BACKEND=local").replace("image: collector,", ""), "error ray/history-server image"),
            (collector(""), lacks),
            (collector("STORAGE_BACKEND=gcs GCS_BUCKET="), lacks),
            (collector("STORAGE_BACKEND=gcs GCS_BUCKET=a"), ""),
            (collector("STORAGE_BACKEND=aliyunoss OSS_BUCKET=a OSS_REGION=a"), lacks),
            (collector("STORAGE_BACKEND=azureblob"), lacks),
            (collector(azure), ""),
            (collector(&format!("{azure} AZURE_STORAGE_AUTH_MODE=connection_string")), lacks),
            (collector("STORAGE_BACKEND=local RAY_ROLE=Head"), "error ray/reserved-name env[1].name"),
            (
                both(collector("STORAGE_BACKEND=local"), worker(&ray("name: ray-history-collector"))),
                "error ray/reserved-name name",
            ),
        ],
    );
}

#[test]
fn a_gate_is_a_warning_until_the_config_states_it() {
    let tls = manifest("raycluster", "tlsOptions: {}");
    Site::default().check(&tls).gives(&["warning ray/feature-gate spec.tlsOptions"]);
    Site::config("featureGates: {kuberay: {RayClusterMTLS: false}}")
        .check(&tls)
        .gives(&["error ray/feature-gate spec.tlsOptions"]);
    Site::default().check(manifest("raycronjob", "")).gives(&["warning ray/feature-gate kind"]);

    let suspended = manifest("raycluster", &fixed(worker("suspend: true")));
    Site::default().check(&suspended).is_clean();
    Site::config("featureGates: {kuberay: {RayJobDeletionPolicy: false}}")
        .check(&suspended)
        .gives(&["error ray/feature-gate spec.workerGroupSpecs[0].suspend"]);
}

#[test]
fn only_a_plain_cluster_has_an_upgrade_strategy_and_few_may_manage_one() {
    let strategy = "upgradeStrategy: {type: Recreate}";
    expect("raycluster", &[(strategy, ""), ("managedBy: ''", "error ray/managed-by spec.managedBy")]);
    expect(
        "rayjob",
        &[
            (format!("rayClusterSpec: {{{strategy}}}"), "error ray/upgrade-strategy upgradeStrategy.type"),
            ("rayClusterSpec: {managedBy: me}".into(), "error ray/managed-by rayClusterSpec.managedBy"),
            ("managedBy: kueue.x-k8s.io/multikueue".into(), ""),
        ],
    );
    expect("raycronjob", &[("jobTemplate: {managedBy: me}", "error ray/managed-by jobTemplate.managedBy")]);
}

#[test]
fn a_cluster_cannot_be_suspending_and_suspended() {
    let conditions = "[{type: RayClusterSuspending, status: 'True'}, {type: RayClusterSuspended, status: 'True'}]";
    let live = patch(&manifest("raycluster", ""), &format!("status: {{conditions: {conditions}}}"));
    check(&live).gives(&["warning ray/status status.conditions[1]"]);
}

#[test]
fn kueue_takes_an_autoscaled_cluster_only_if_it_is_elastic() {
    let queued = "labels: {kueue.x-k8s.io/queue-name: team}";
    check(&with_metadata("raycluster", "", queued))
        .gives(&["error ray/queued-autoscaling spec.enableInTreeAutoscaling"]);
    check(&with_metadata("raycluster", "", &both(queued, "annotations: {kueue.x-k8s.io/elastic-job: 'true'}")))
        .is_clean();
}
