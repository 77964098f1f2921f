//! What a snapshot keeps of live objects, and what `check` makes of it.

use crate::support::{POD, Site, example, patch, yaml};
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
