//! What a snapshot keeps of live objects, and what `check` makes of it.

use crate::support::{POD, Site, example, patch, pod, yaml};
use serde_json::json;
use willrun::engine::snapshot::{RESOURCES, Reach, Snapshot, trim};
use willrun::kube::Kind;

fn snapshot_of(kind: Kind, objects: &[&str], reach: Reach) -> Snapshot {
    let mut snapshot = Snapshot::new("v1.34.3-eks-1");
    add(&mut snapshot, kind, objects, reach);
    snapshot
}

fn add(snapshot: &mut Snapshot, kind: Kind, objects: &[&str], reach: Reach) {
    let resource = RESOURCES.into_iter().find(|resource| resource.kind == kind).unwrap();
    snapshot.add(resource, &objects.iter().map(|text| yaml(text)).collect::<Vec<_>>(), reach);
}

#[test]
fn secrets_and_other_config_maps_are_dropped_whole() {
    for (kind, name) in [("Secret", "arena-config"), ("ConfigMap", "settings"), ("Pod", "train")] {
        assert_eq!(trim(&json!({"apiVersion": "v1", "kind": kind, "metadata": {"name": name}})), None);
    }
}

#[test]
fn a_runtime_loses_its_env_values_and_still_serves_its_jobs() {
    let secret = "{metadata: {resourceVersion: hunter2, annotations: {token: hunter2}}, spec: {template: {spec: {replicatedJobs: {0:
        {template: {spec: {template: {spec: {containers: {0: {env: [{name: HF_TOKEN, value: hunter2}]}}}}}}}}}}}}";
    let runtime = patch(&example("jobs/clustertrainingruntime.yaml"), secret);
    let text = snapshot_of(Kind::ClusterTrainingRuntime, &[&runtime], Reach::Everything).to_string();
    assert!(text.contains("HF_TOKEN") && !text.contains("hunter2"), "{text}");
    let reference = format!("spec: {{runtimeRef: {{name: {}}}}}", yaml(&runtime)["metadata"]["name"]);
    Site::cluster(&text).check(patch(&example("jobs/trainjob.yaml"), &reference)).is_clean();
}

#[test]
fn only_a_crd_that_makes_pods_keeps_its_schema() {
    let versions = |fields: &str| {
        let crd = format!("{{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {{name: runs.example.com}},
            spec: {{group: example.com, names: {{kind: Run}}, versions: [{{name: v1, schema: {{openAPIV3Schema:
            {{description: prose, properties: {{description: {{type: string, description: prose}}, {fields}}}}}}}}}]}}}}");
        trim(&yaml(&crd)).unwrap()["spec"]["versions"].clone()
    };
    assert!(versions("size: {}").is_null());
    let kept = versions("containers: {}, restartPolicy: {}, hostPID: {}").to_string();
    assert!(kept.contains(r#""description":{"type":"string"}"#) && !kept.contains("prose"), "{kept}");
}

#[test]
fn only_a_list_that_was_read_whole_proves_a_queue_missing() {
    let job = patch(POD, "metadata: {labels: {kueue.x-k8s.io/queue-name: team}}");
    let verdict = |reach| {
        let summary = Site::cluster(&snapshot_of(Kind::LocalQueue, &[], reach).to_string()).check(&job).report.summary;
        (summary.errors, summary.warnings)
    };
    assert_eq!(verdict(Reach::Everything), (1, 0));
    assert_eq!(verdict(Reach::OneNamespace), (0, 1));
    assert_eq!(verdict(Reach::Nothing("not allowed\nkind: Pod\u{85}".to_owned())), (0, 1));
    assert_eq!(verdict(Reach::NotServed), (0, 0));
}

#[test]
fn a_policy_never_brings_in_a_secret() {
    let object = |kind, spec| {
        format!("{{apiVersion: admissionregistration.k8s.io/v1, kind: {kind}, metadata: {{name: p}}, spec: {spec}}}")
    };
    let policy = object("ValidatingAdmissionPolicy", "{paramKind: {apiVersion: v1, kind: Secret}}");
    let binding = object("ValidatingAdmissionPolicyBinding", "{policyName: p, paramRef: {name: keys}}");
    let mut snapshot = snapshot_of(Kind::AdmissionPolicy, &[&policy], Reach::Everything);
    add(&mut snapshot, Kind::AdmissionPolicyBinding, &[&binding], Reach::Everything);
    assert!(snapshot.wanted_parameters().is_empty());
    assert_eq!(snapshot.gaps(), ["left out the Secret parameters of policy p: they may hold secrets"]);
}

#[test]
fn operators_are_known_by_their_images() {
    let deployment = |image: &str, replicas: u8| json!({"spec": {"replicas": replicas, "template": {"spec": {"containers": [{"image": image}]}}}});
    let mut snapshot = Snapshot::new("v1.34.3");
    snapshot.add_operators(&[
        deployment("quay.io/kuberay/operator:v1.4.2", 1),
        deployment("mirror.example/ml/kuberay-operator:v1.3.0@sha256:0a", 1),
        deployment("kuberay/operator:v1.0.0", 0),
        deployment("registry.k8s.io/kueue/kueue:v0.18.1", 2),
        deployment("volcanosh/vc-controller-manager:latest", 1),
        deployment("example.com/hyperpod-training-operator:1.0.0", 1),
    ]);
    assert_eq!(snapshot.header()["operators"], json!({"kuberay": "1.3", "kueue": "0.18"}));
    Site::cluster(&snapshot.to_string()).check(POD).is_clean();
}

#[test]
fn other_nodes_may_lie_beside_the_node_pools() {
    let mut snapshot = snapshot_of(Kind::KarpenterNodePool, &[&example("clusters/karpenter.yaml")], Reach::Everything);
    add(&mut snapshot, Kind::Node, &[], Reach::Everything);
    let summary = Site::cluster(&snapshot.to_string()).check(pod("nodeSelector: {team: vision}")).report.summary;
    assert_eq!((summary.errors, summary.warnings), (0, 1));
}

#[test]
fn a_list_of_complete_kinds_takes_any_kind_but_a_typo() {
    let is_read = |kind| {
        Site::cluster(&format!("{{apiVersion: willrun/v1, kind: ClusterFacts, lists: {{complete: [{kind}]}}}}"))
            .engine()
            .is_ok()
    };
    assert!(["Secret", "Pod", "StorageClass", "Role", "Certificate"].into_iter().all(is_read));
    assert!(!["Nodes", "nodes", "ResourceQuta", "a.b", "7"].into_iter().any(is_read));
}
