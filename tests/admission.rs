//! AdmissionReview text in, AdmissionReview text out.

use serde_json::{Value, json};
use willrun::admission::{ReviewError, review};
use willrun::{Engine, Setup, Source};

/// Its bad label is an error in the cluster's own files, which no response may show.
const NODE: &str = "
apiVersion: v1
kind: Node
metadata: {name: gpu-1, labels: {fault: not the submitter's}}
status: {allocatable: {cpu: '64', memory: 512Gi, pods: '110', nvidia.com/gpu: '8'}}
";

fn engine() -> Engine {
    Engine::new(&Setup { cluster: &[Source::new("node.yaml", NODE)], ..Setup::default() }).unwrap()
}

fn container(name: &str, gpus: u32) -> Value {
    let limits = json!({"cpu": "4", "memory": "16Gi", "nvidia.com/gpu": gpus});
    json!({"name": name, "image": "pytorch/pytorch:2.5.1-cuda12.4-cudnn9-runtime", "resources": {"limits": limits}})
}

fn job(gpus: u32) -> Value {
    let pod = json!({"restartPolicy": "Never", "hostIPC": true, "containers": [container("main", gpus)]});
    json!({"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": "train"}, "spec": {"template": {"spec": pod}}})
}

fn labelled(mut object: Value, labels: Value) -> Value {
    object["metadata"]["labels"] = labels;
    object
}

fn body(mut request: Value) -> String {
    request["uid"] = json!("7d2c");
    json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request}).to_string()
}

fn respond_to_text(body: &str) -> Value {
    let mut answer: Value = serde_json::from_str(&review(&engine(), body.as_bytes()).unwrap()).unwrap();
    assert_eq!(answer["apiVersion"], "admission.k8s.io/v1");
    assert_eq!(answer["kind"], "AdmissionReview");
    assert_eq!(answer["response"]["uid"], "7d2c");
    answer["response"].take()
}

fn respond(request: Value) -> Value {
    respond_to_text(&body(request))
}

fn create(object: Value) -> Value {
    respond(json!({"operation": "CREATE", "object": object, "oldObject": null, "userInfo": {"username": "dev"}}))
}

fn update(old: Value, new: Value) -> Value {
    respond(json!({"operation": "UPDATE", "object": new, "oldObject": old}))
}

fn denial(response: &Value) -> &str {
    assert_eq!(response["allowed"], false, "{response}");
    response["status"]["message"].as_str().unwrap()
}

fn warnings_of_allowed(response: &Value) -> Vec<&str> {
    assert_eq!(response["allowed"], true, "{response}");
    response["warnings"].as_array().into_iter().flatten().map(|line| line.as_str().unwrap()).collect()
}

fn plain_pass() -> Value {
    json!({"uid": "7d2c", "allowed": true})
}

#[test]
fn a_sound_job_and_an_unknown_kind_pass_without_a_word() {
    assert_eq!(create(job(8)), plain_pass());
    assert_eq!(
        create(json!({"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "w"}})),
        plain_pass()
    );
}

#[test]
fn a_denial_lists_every_error_with_its_rule_path_and_help() {
    let response = create(labelled(job(9), json!({"team": "deep learning"})));
    assert_eq!(response["status"]["code"], 403);
    let paragraphs: Vec<Vec<&str>> = denial(&response).split("\n\n").map(|text| text.lines().collect()).collect();
    assert_eq!(paragraphs.len(), 3);
    assert_eq!(paragraphs[0], ["Job \"train\" has 2 errors"]);
    let expected = [
        ("label/syntax", "metadata.labels.team"),
        ("accelerator/exceeds-node", "spec.template.spec.containers[0].resources.limits[nvidia.com/gpu]"),
    ];
    for (lines, (rule, path)) in paragraphs[1..].iter().zip(expected) {
        assert!(lines[0].starts_with(&format!("error[{rule}]: ")), "{lines:?}");
        assert_eq!(lines[1], format!("  at: {path}"));
        assert!(lines[2].starts_with("  help: "), "{lines:?}");
    }
}

#[test]
fn a_warning_does_not_deny() {
    let mut object = job(1);
    object["spec"]["template"]["spec"]["containers"][0]["resources"]["limits"].as_object_mut().unwrap().remove("cpu");
    let response = create(object);
    assert!(warnings_of_allowed(&response).iter().any(|line| line.starts_with("cpu/undetectable: ")), "{response}");
}

#[test]
fn warnings_are_single_lines_within_the_api_servers_limits() {
    let labels: Value = (0..100).map(|index| (format!("key-{index}"), format!("a\n{}", "\té".repeat(index)))).collect();
    let object = labelled(job(1), labels);
    let response = update(object.clone(), object);
    let lines = warnings_of_allowed(&response);
    assert!(lines.iter().all(|line| line.chars().count() <= 256 && !line.contains(char::is_control)), "{lines:?}");
    assert!(lines.concat().chars().count() <= 4096);
    let (last, shown) = lines.split_last().unwrap();
    assert!(last.starts_with(&format!("willrun has {} more warnings", 100 - shown.len())), "{last}");
}

#[test]
fn a_users_text_cannot_forge_lines_or_drive_a_terminal() {
    let mut object = labelled(job(1), json!({"a\u{1b}[2J": "x\nerror[forged]: y"}));
    object["metadata"]["name"] = json!("train\nerror[forged]");
    let response = create(object);
    let message = denial(&response);
    assert!(!message.contains('\u{1b}') && !message.contains("\nerror[forged]"), "{message}");
}

#[test]
fn what_the_api_server_has_already_checked_never_denies() {
    let mut newer = job(1);
    newer["spec"]["fieldOfALaterRelease"] = json!(true);
    assert_eq!(create(newer), plain_pass());

    let mut deep = job(1);
    deep["spec"]["nested"] = json!("here");
    let nested = "[".repeat(10_000) + &"]".repeat(10_000);
    let response = respond_to_text(&body(json!({"operation": "CREATE", "object": deep})).replace("\"here\"", &nested));
    assert!(warnings_of_allowed(&response)[0].starts_with("yaml/too-deep: "), "{response}");
}

#[test]
fn an_old_error_only_warns() {
    let response = update(job(9), labelled(job(9), json!({"stage": "test"})));
    assert!(warnings_of_allowed(&response)[0].starts_with("accelerator/exceeds-node: "), "{response}");
    assert_eq!(update(job(9), job(8)), plain_pass());
}

#[test]
fn an_old_error_that_moved_in_its_list_only_warns() {
    let mut moved = job(9);
    moved["spec"]["template"]["spec"]["containers"] = json!([container("logs", 0), container("main", 9)]);
    assert_eq!(update(job(9), moved)["allowed"], true);
}

#[test]
fn an_update_is_denied_for_a_new_error_or_for_new_values() {
    assert!(denial(&update(job(8), job(9))).contains("accelerator/exceeds-node"));
    assert!(denial(&update(job(9), job(10))).contains("accelerator/exceeds-node"));

    let response = update(job(9), labelled(job(9), json!({"team": "deep learning"})));
    assert!(denial(&response).contains("has 1 error\n\nerror[label/syntax]"), "{response}");
}

#[test]
fn an_old_error_does_not_excuse_a_copy_of_itself() {
    let labels = json!({"team": "deep learning"});
    let mut old = job(1);
    old["spec"]["template"]["metadata"] = json!({"labels": labels});
    let response = update(old.clone(), labelled(old, labels));
    assert!(denial(&response).contains("has 1 error\n"), "{response}");
    assert!(denial(&response).contains("at: metadata.labels.team"), "{response}");
}

#[test]
fn deletes_connects_and_subresources_pass() {
    assert_eq!(respond(json!({"operation": "DELETE", "object": null, "oldObject": job(9)})), plain_pass());
    assert_eq!(respond(json!({"operation": "CONNECT", "subResource": "exec", "object": {}})), plain_pass());
    let status = |name| json!({"operation": "UPDATE", "subResource": name, "object": job(9), "oldObject": job(1)});
    assert_eq!(respond(status("status")), plain_pass());
    assert_eq!(respond(status(""))["allowed"], false);
}

#[test]
fn a_body_that_is_no_review_is_a_typed_error() {
    let engine = engine();
    let error = |body: &str| review(&engine, body.as_bytes()).unwrap_err();
    let sound = body(json!({"operation": "CREATE", "object": job(1)}));

    for malformed in
        ["", "{", "7", &sound[..sound.len() - 1], &sound.replace("CREATE", "REPLACE"), &"[".repeat(100_000)]
    {
        assert!(matches!(error(malformed), ReviewError::Malformed(_)), "{malformed}");
    }
    assert!(matches!(review(&engine, b"{\"kind\": \"\xff\"}"), Err(ReviewError::Malformed(_))));
    assert_eq!(
        error(&sound.replace("admission.k8s.io/v1", "admission.k8s.io/v1beta1")),
        ReviewError::WrongType { api_version: "admission.k8s.io/v1beta1".into(), kind: "AdmissionReview".into() }
    );
    let incomplete = [
        (sound.replace("\"request\"", "\"response\""), "request"),
        (sound.replace("7d2c", ""), "request.uid"),
        (sound.replace("CREATE", "UPDATE"), "request.oldObject"),
        (body(json!({"operation": "CREATE", "object": null})), "request.object"),
        (body(json!({"operation": "CREATE", "object": "kind: Job"})), "request.object"),
    ];
    for (body, path) in incomplete {
        assert_eq!(error(&body), ReviewError::Missing(path));
    }
}
