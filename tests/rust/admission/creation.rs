use super::*;

#[test]
fn a_valid_job_and_an_unknown_kind_pass_without_a_word() {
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
fn a_denial_counts_the_errors_that_nobody_would_read() {
    let labels: Value = (0..250).map(|index| (format!("key-{index}"), "a b")).collect();
    let response = create(labelled(job(1), labels));
    assert!(denial(&response).starts_with("Job \"train\" has 250 errors"));
    assert!(denial(&response).ends_with("willrun has 50 more errors; `willrun check` lists them all"));
}

#[test]
fn a_dry_run_is_judged_alike() {
    assert_eq!(respond(with(creation(job(9)), "/dryRun", json!(true))), create(job(9)));
}

#[test]
fn the_namespace_may_stand_in_the_request_alone() {
    let response = respond(with(creation(job(1)), "/namespace", json!("tight")));
    assert!(denial(&response).contains("error[capacity/quota]"), "{response}");
}

#[test]
fn what_the_api_server_has_accepted_never_denies() {
    let accepted = with(job(1), "/metadata/uid", json!("5f1e"));
    for (pointer, value) in [
        ("/spec/fieldOfALaterRelease", json!(true)),
        ("/spec/completionMode", json!("Streaming")),
        ("/spec/template/spec/restartPolicy", json!("OnPreemption")),
        ("/spec/template/spec/volumes", json!([{"name": "model", "modelHub": {"id": "m"}}])),
        ("/spec/template/spec/tolerations", json!([{"key": "sla", "operator": "Between", "value": "9"}])),
        ("/spec/backoffLimit", json!(-1)),
    ] {
        assert_eq!(create(with(accepted.clone(), pointer, value))["allowed"], true, "{pointer}");
    }
}

#[test]
fn in_a_custom_resource_a_typo_denies_and_a_word_that_may_be_newer_warns() {
    let pulling = |policy: &str| {
        let template = with(job(1), &format!("{CONTAINER}/imagePullPolicy"), json!(policy))["spec"]["template"].take();
        let spec = json!({"headGroupSpec": {"rayStartParams": {}, "template": template}});
        let metadata = json!({"name": "ray", "uid": "5f1e"});
        create(json!({"apiVersion": "ray.io/v1", "kind": "RayCluster", "metadata": metadata, "spec": spec}))
    };
    assert!(denial(&pulling("always")).contains("Write `Always`"));
    assert!(warnings_of_allowed(&pulling("WhenOutdated")).iter().any(|line| line.contains("WhenOutdated")));
}

#[test]
fn a_crd_that_the_facts_lack_never_denies() {
    let no_crds = "{apiVersion: willrun/v1, kind: ClusterFacts, lists: {complete: [CustomResourceDefinition]}}";
    let engine = Engine::new(&Setup { cluster: &[Source::new("", no_crds)], ..Setup::default() }).unwrap();
    let spec = json!({"pytorchReplicaSpecs": {"Master": {"replicas": 1, "template": job(1)["spec"]["template"]}}});
    let object =
        json!({"apiVersion": "kubeflow.org/v1", "kind": "PyTorchJob", "metadata": {"name": "a"}, "spec": spec});
    let object = with(object, "/spec/pytorchReplicaSpecs/Master/template/spec/containers/0/name", json!("pytorch"));
    let offline = engine.check(&[Source::new("", &object.to_string())], &Default::default());
    assert!(offline.diagnostics.iter().any(|finding| finding.rule == "operator/not-installed"));
    let response = Webhook(engine).respond(creation(object));
    assert_eq!(response["allowed"], true, "{response}");
}

#[test]
fn deep_nesting_hides_nothing_else() {
    let nested = "[".repeat(10_000) + r#""]\"]""# + &"]".repeat(10_000);
    let respond = |gpus| {
        let request = body(creation(with(job(gpus), "/spec/nested", json!("here"))));
        Webhook::with("{}").respond_to_text(&request.replace("\"here\"", &nested))
    };
    assert!(warnings_of_allowed(&respond(8))[0].starts_with("yaml/too-deep: "));
    assert!(denial(&respond(9)).contains("accelerator/exceeds-node"));
}
