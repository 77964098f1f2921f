//! What users wrote and stored with a release keeps working. Never edit the files in `tests/released`.

mod paths;

use serde_json::{Value, json};
use willrun::admission::review;
use willrun::{CheckOptions, Setup, Source};

use crate::support::{Checked, Site, example, patch, pod, project_path};

fn stored(name: &str) -> String {
    std::fs::read_to_string(project_path("tests/released/108c7a7").join(name)).unwrap()
}

fn in_namespace(namespace: &str, manifest: &str) -> String {
    patch(manifest, &format!("metadata: {{namespace: {namespace}}}"))
}

#[track_caller]
fn rules_of(checked: &Checked) -> Vec<String> {
    checked.report.diagnostics.iter().map(|it| format!("{} {}", it.severity.name(), it.rule)).collect()
}

fn torch_pod(resources: &str) -> String {
    pod(&format!("containers: [{{name: main, image: 'pytorch/pytorch:2.5.1', resources: {resources}}}]"))
}

#[test]
fn a_config_keeps_its_levels_policies_options_and_gates() {
    let config = stored("config.yaml");
    assert_eq!(Setup::cluster_paths(Source::new("config.yaml", &config)).unwrap(), ["cluster-facts.yaml"]);
    let check = |manifest: &str| Site::config(&config).check(manifest);
    let (valid, without_cpu) = (torch_pod("{requests: {cpu: 1}}"), torch_pod("{limits: {nvidia.com/gpu: 1}}"));
    check(&valid).is_clean();
    assert_eq!(rules_of(&check(&without_cpu)), ["error cpu/undetectable"]);
    assert_eq!(rules_of(&check(&in_namespace("sandbox-1", &without_cpu))), ["warning cpu/undetectable"]);
    check(&torch_pod("{requests: {cpu: 1}, limits: {memory: 8}}")).is_clean();
    check(&in_namespace("prod", &valid))
        .gives(&["error policy/team metadata.labels.team"])
        .says("Name the team of train")
        .says("Add the label `team`");
    assert_eq!(rules_of(&check(&valid.replace("pytorch/pytorch", "jax"))), ["error framework/not-allowed"]);
    assert_eq!(rules_of(&check(&valid.replace("pytorch/pytorch", "train"))), ["error framework/unknown"]);
    assert!(rules_of(&check(&example("jobs/raycronjob.yaml"))).contains(&"error ray/feature-gate".to_owned()));
}

#[test]
fn a_config_keeps_its_admission_modes_admins_and_controllers() {
    let (config, snapshot) = (stored("config.yaml"), stored("snapshot.yaml"));
    let engine = Site { config: Some(&config), ..Site::cluster(&snapshot) }.engine().unwrap();
    let is_allowed = |user: &str, namespace: &str, manifest: &str| {
        let object: Value = serde_json::from_str(&in_namespace(namespace, manifest)).unwrap();
        let request = json!({"uid": "1", "operation": "CREATE", "namespace": namespace, "object": object,
            "userInfo": {"username": user}});
        let body = json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request});
        let answer: Value = serde_json::from_str(&review(&engine, body.to_string().as_bytes()).unwrap()).unwrap();
        answer["response"]["allowed"] == true
    };
    let too_large = torch_pod("{limits: {cpu: 1, nvidia.com/gpu: 5}}");
    assert!(!is_allowed("dev", "default", &too_large) && is_allowed("dev", "sandbox-1", &too_large));
    let without_owner = torch_pod("{requests: {cpu: 1}}");
    assert!(!is_allowed("dev", "ml", &without_owner));
    for user in ["site-admin", "cluster-admin", "system:serviceaccount:pipelines:runner"] {
        assert!(is_allowed(user, "ml", &without_owner), "{user}");
    }
}

#[test]
fn cluster_facts_keep_their_pools_lists_and_version() {
    let facts = stored("cluster-facts.yaml");
    let check = |spec: &str| rules_of(&Site::cluster(&facts).check(pod(spec)));
    let on_gpus = |count: u32, toleration: &str| {
        check(&format!(
            "{{nodeSelector: {{pool: h100, topology.kubernetes.io/zone: us-central1-c}}, tolerations: [{toleration}],
              containers: {{0: {{resources: {{limits: {{nvidia.com/gpu: {count}}}}}}}}}}}"
        ))
    };
    assert_eq!(on_gpus(8, "{key: reserved, value: training}"), [""; 0]);
    assert_eq!(on_gpus(9, "{key: reserved, value: training}"), ["error accelerator/exceeds-node"]);
    assert_eq!(on_gpus(8, ""), ["error capacity/untolerated-taint"]);
    let large = "{nodeSelector: {pool: general}, containers: {0: {resources: {requests: {cpu: 17}}}}}";
    assert_eq!(check(large), ["error capacity/pod-too-large"]);
    assert_eq!(check("priorityClassName: absent"), ["error runtime/missing-object"]);
    assert_eq!(check("runtimeClassName: unlisted"), [""; 0]);

    let engine = willrun::Engine::new(&Setup { cluster: &[Source::new("facts.yaml", &facts)], ..Setup::default() });
    let newer_field = pod("hostnameOverride: trainer");
    let report = engine.unwrap().check(&[Source::new("job.yaml", &newer_field)], &CheckOptions::default());
    assert!(report.diagnostics[0].message.contains("1.33"), "{report:?}");
}

#[test]
fn a_snapshot_keeps_its_nodes_quotas_classes_and_policies() {
    let snapshot = stored("snapshot.yaml");
    let check = |manifest: &str| rules_of(&Site::cluster(&snapshot).check(manifest));
    let in_team = |cpu: u32| in_namespace("team", &torch_pod(&format!("{{limits: {{cpu: {cpu}}}}}")));
    assert_eq!(check(&in_team(3)), [""; 0]);
    assert_eq!(check(&in_team(4)), ["error capacity/quota-used-up"]);
    assert_eq!(check(&in_team(9)), ["error capacity/limit-range"]);
    assert_eq!(check(&patch(&in_team(3), "spec: {runtimeClassName: sandboxed}")), ["error capacity/quota"]);
    let too_large = pod("containers: {0: {resources: {limits: {nvidia.com/gpu: 5}}}}");
    assert_eq!(check(&too_large), ["warning accelerator/exceeds-node"]);
    assert_eq!(check(&pod("hostNetwork: true")), ["error policy/no-host-network"]);
    assert_eq!(check(&pod("priorityClassName: absent")), ["error runtime/missing-object"]);
}
