use super::{SMALL, each_gives, job, rules};
use crate::support::{Site, check, plan};

/// A `v1alpha1` graph with one service, which has these further fields.
fn graph(fields: &str, shards: u32) -> String {
    let container = format!(
        "{{image: 'a:1', command: [python3, -m, dynamo.vllm, --model, m, --tensor-parallel-size, '{shards}']}}"
    );
    format!(
        "{{apiVersion: nvidia.com/v1alpha1, kind: DynamoGraphDeployment, metadata: {{name: chat}},
          spec: {{services: {{Decode: {{extraPodSpec: {{mainContainer: {container}}}, {fields}}}}}}}}}"
    )
}

#[test]
fn a_dynamo_server_spans_its_nodes_and_not_its_replicas() {
    let two = "resources: {limits: {cpu: '4', gpu: '2'}}";
    check(graph(&format!("{two}, multinode: {{nodeCount: 2}}"), 4)).is_clean();
    assert_eq!(rules(&check(graph(&format!("{two}, replicas: 2"), 4))), ["error runtime/shards-above-gpus"]);
    assert_eq!(
        rules(&SMALL.check(graph(&format!("{two}, multinode: {{nodeCount: 2}}"), 4))),
        ["error capacity/gang-too-large"]
    );
    assert_eq!(rules(&SMALL.check(graph(&format!("{two}, replicas: 2"), 2))), ["warning capacity/partial-fit"]);
}

#[test]
fn a_dynamo_services_own_fields_reach_its_pod() {
    let planned = plan(&graph("resources: {limits: {gpu: '1', gpuType: amd.com/gpu, custom: {rdma/ib: '2'}}}", 1));
    assert_eq!(planned["groups"][0]["requests"], serde_json::json!({"amd.com/gpu": "1", "rdma/ib": "2"}));
    let with = |fields: &str| check(graph(&format!("resources: {{limits: {{cpu: '4', gpu: '1'}}}}, {fields}"), 1));
    with("volumeMounts: [{name: cache, useAsCompilationCache: true}]").is_clean();
    for fields in [
        "ingress: {enabled: true}",
        "componentType: epp, multinode: {nodeCount: 2}",
        "sharedMemory: {disabled: true, size: 1Gi}",
    ] {
        assert!(rules(&with(fields)).contains(&"error dynamo/part".to_owned()), "{fields}");
    }
    check(graph("resources: {limits: {cpu: '4', gpu: '1', memory: 16GB}}", 1))
        .gives(&["error operator/unreadable-value spec.services.Decode.resources.limits.memory"]);
}

#[test]
fn a_role_is_its_template_with_its_patches() {
    let patch = |key: &str, container: &str| {
        format!(
            "roles: {{1: {{leaderWorkerPattern: {{{key}: {{spec: {{containers: [{{name: server, {container}}}]}}}}}}}}}}"
        )
    };
    each_gives(
        SMALL,
        "rolebasedgroup",
        &[
            (
                &patch("workerTemplatePatch", "resources: {limits: {nvidia.com/gpu: 2}}"),
                "error capacity/gang-too-large",
            ),
            (&patch("leaderTemplatePatch", "resources: {requests: {cpu: 8}}"), "error k8s/request-above-limit"),
            ("roles: {1: {leaderWorkerPattern: {size: 3}}}", "error capacity/gang-too-large"),
            ("roles: {1: {replicas: 2}}", "warning capacity/partial-fit"),
            ("roles: {1: {dependencies: [router]}}", "error rbg/role"),
            ("roles: {0: {standalonePattern: {template: null, templateRef: {name: base}}}}", "error rbg/role"),
        ],
    );
}

#[test]
fn groves_gang_is_the_least_that_is_available() {
    let group = |fields: &str| format!("template: {{podCliqueScalingGroups: {{0: {{{fields}}}}}}}");
    each_gives(
        SMALL,
        "podcliqueset",
        &[
            ("{}", "warning capacity/partial-fit"),
            (&group("minAvailable: 2"), "error capacity/gang-too-large"),
            (&group("replicas: 1"), ""),
            (
                &group("replicas: 1, scaleConfig: {maxReplicas: 4}"),
                "warning capacity/unreachable-maximum, warning capacity/unreachable-maximum",
            ),
        ],
    );
    let worker = |fields: &str| format!("template: {{cliques: {{1: {{spec: {{{fields}}}}}}}}}");
    each_gives(
        Site::default(),
        "podcliqueset",
        &[
            (&group("minAvailable: 3"), "error grove/replicas"),
            (&group("cliqueNames: [leader, wroker]"), "error grove/name"),
            (&group(&format!("name: {}", "a".repeat(35))), ""),
            (&group(&format!("name: {}", "a".repeat(36))), "error grove/name"),
            (&worker("autoScalingConfig: {maxReplicas: 2}"), "error grove/replicas"),
            (&worker("startsAfter: [nothing]"), ""),
            (&worker("podSpec: {topologySpreadConstraints: []}"), ""),
            (&group("topologyConstraint: {pack: {}}"), "error grove/clique"),
            (&group("topologyConstraint: {pack: {preferred: rack}}"), ""),
            (&group("topologyConstraint: {packDomain: rack}"), "warning grove/clique"),
            (&worker("podSpec: {nodeName: gpu-1}"), "error grove/clique"),
            (&worker("podSpec: {schedulerName: kai-scheduler}"), "warning grove/clique"),
        ],
    );
}

#[test]
fn hyperpods_replicas_need_each_other_unless_elastic() {
    let three = "replicaSpecs: {0: {replicas: 3}}";
    each_gives(
        SMALL,
        "hyperpodpytorchjob",
        &[
            (three, "error capacity/gang-too-large"),
            (&format!("{three}\nelasticPolicy: {{minReplicas: 2}}"), "warning capacity/partial-fit"),
            ("anyNewField: true", ""),
            (
                "replicaSpecs: {0: {template: {spec: {containers: {0: {command: [hyperpodrun, --nproc-per-node=4, t.py]}}}}}}",
                "error runtime/ranks-above-gpus",
            ),
        ],
    );
    assert_eq!(plan(&job("hyperpodpytorchjob", "{}"))["framework"], "pytorch");
}
