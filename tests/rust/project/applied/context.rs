//! An object's context is the nearest match.

use super::{check, job};
use crate::support::cli::Folder;

fn quota(gpus: u32) -> String {
    format!(
        "apiVersion: v1\nkind: ResourceQuota\nmetadata: {{name: team, namespace: ml}}\nspec: {{hard: {{requests.nvidia.com/gpu: {gpus}}}}}\n"
    )
}

fn in_namespace(job: &str) -> String {
    job.replace("  name: train\n", "  name: train\n  namespace: ml\n")
}

fn severities(folder: &Folder, arguments: &str) -> Vec<String> {
    let report = check(folder, arguments).0;
    report["diagnostics"].as_array().unwrap().iter().map(|it| it["severity"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn the_folder_outranks_the_rest_and_copies_elsewhere_must_agree() {
    let job = in_namespace(&job("1Gi", "4"));
    let (small, large) = (quota(2), quota(8));
    let of = |quotas: &[(&str, &str)]| severities(&Folder::with(&[quotas, &[("a/job.yaml", &job)]].concat()), ".");
    assert_eq!(of(&[("a/q.yaml", &small), ("b/q.yaml", &large)]), ["warning"]);
    assert_eq!(of(&[("a/q.yaml", &large), ("b/q.yaml", &small)]), [""; 0]);
    assert_eq!(of(&[("b/q.yaml", &small), ("c/q.yaml", &small)]), ["warning"]);
    assert_eq!(of(&[("b/q.yaml", &small), ("c/q.yaml", &large)]), [""; 0]);
}

#[test]
fn files_that_are_named_together_are_applied_together() {
    let folder = Folder::with(&[
        ("a/job.yaml", &in_namespace(&job("1Gi", "4"))),
        ("b/q.yaml", &quota(2)),
        ("a/q.yaml", &quota(8)),
    ]);
    assert_eq!(severities(&folder, "a/job.yaml b/q.yaml"), ["error"]);
}

#[test]
#[ignore = "needs kustomize"]
fn the_objects_of_one_render_are_applied_together() {
    let folder = Folder::with(&[
        ("base/job.yaml", &job("1Gi", "4")),
        ("base/kustomization.yaml", "resources: [job.yaml]\nnamespace: ml\n"),
        ("small/kustomization.yaml", "resources: [../base, q.yaml]\n"),
        ("small/q.yaml", &quota(2)),
        ("large/kustomization.yaml", "resources: [../base, q.yaml]\n"),
        ("large/q.yaml", &quota(8)),
    ]);
    assert_eq!(severities(&folder, "."), ["error"]);
    assert_eq!(check(&folder, ".").first()["renders"], serde_json::json!(["small"]));
}

#[test]
fn a_like_name_in_an_unrelated_folder_is_no_typo() {
    let job = job("1Gi", "1").replace(
        "      containers:",
        "      volumes: [{name: a, persistentVolumeClaim: {claimName: checkpoint}}]\n      containers:",
    );
    let claim = "apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {name: checkpoints}\n";
    assert_eq!(severities(&Folder::with(&[("a/job.yaml", &job), ("a/claim.yaml", claim)]), "."), ["warning"]);
    assert_eq!(severities(&Folder::with(&[("a/job.yaml", &job), ("b/claim.yaml", claim)]), "."), [""; 0]);
}

#[test]
fn a_service_in_an_unrelated_folder_sets_no_variables() {
    let server = job("1Gi", "1").replace("registry.example/train:1", "vllm/vllm-openai:v0.12.0");
    let service = "apiVersion: v1\nkind: Service\nmetadata: {name: vllm}\nspec: {ports: [{port: 8000}]}\n";
    let with = |path| {
        severities(&Folder::with(&[("a/job.yaml", &server), (path, service)]), ". --select runtime/service-link")
    };
    assert_eq!(with("a/service.yaml"), ["warning"]);
    assert_eq!(with("b/service.yaml"), [""; 0]);
}
