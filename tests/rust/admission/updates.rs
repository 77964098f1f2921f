use super::*;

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
fn a_job_that_is_too_large_may_be_suspended_or_shrunk() {
    assert_eq!(update(job(12), with(job(12), "/spec/suspend", json!(true)))["allowed"], true);
    let response = update(job(12), job(10));
    assert!(warnings_of_allowed(&response)[0].contains(" 10 nvidia.com/gpu"), "{response}");
}

#[test]
fn less_of_one_thing_does_not_pay_for_more_of_another() {
    let less_cpu = with(job(10), &format!("{CONTAINER}/resources/limits/cpu"), json!("2"));
    assert!(denial(&update(job(9), less_cpu)).contains("accelerator/exceeds-node"));
}

#[test]
fn shrinking_excuses_no_other_bad_value() {
    let [old, new] =
        [(4, "deep learning"), (2, "machine learning")].map(|(n, team)| labelled(job(n), json!({"a": team})));
    assert!(denial(&update(old, new)).contains("machine learning"));
}

#[test]
fn a_change_of_size_does_not_make_an_unrelated_error_new() {
    let strict = Webhook::with("rules: {cpu/undetectable: error}");
    let sized =
        |pods: u32| with(with(job(1), &format!("{CONTAINER}/resources"), json!({})), "/spec/parallelism", json!(pods));
    assert!(denial(&strict.respond(creation(sized(1)))).contains("cpu/undetectable"));
    for (from, to) in [(1, 2), (2, 1)] {
        assert_eq!(strict.respond(change(sized(from), sized(to)))["allowed"], true);
    }
}

#[test]
fn status_and_the_removal_of_finalizers_pass_without_a_word() {
    let held = |finalizers| with(job(9), "/metadata/finalizers", finalizers);
    let released = with(held(json!(["b.example/y"])), "/metadata/managedFields", json!([{"manager": "kubectl"}]));
    assert_eq!(update(held(json!(["a.example/x", "b.example/y"])), released), plain_pass());
    assert_eq!(update(held(json!(["a.example/x"])), job(9)), plain_pass());
    assert_eq!(update(job(9), with(job(9), "/status/active", json!(1))), plain_pass());
    assert_eq!(respond(with(change(job(1), job(9)), "/subResource", json!("status"))), plain_pass());
}

#[test]
fn nothing_else_rides_along_with_them() {
    let held = with(job(8), "/metadata/finalizers", json!(["a.example/x"]));
    assert_eq!(update(held.clone(), job(9))["allowed"], false);
    assert_eq!(update(held, labelled(job(8), json!({"team": "deep learning"})))["allowed"], false);
    assert_eq!(update(job(8), with(job(9), "/status/active", json!(1)))["allowed"], false);
}

#[test]
fn resizing_a_pod_is_an_update() {
    let pod = |cpu: &str| {
        let spec =
            with(job(1), &format!("{CONTAINER}/resources/limits/cpu"), json!(cpu))["spec"]["template"]["spec"].take();
        json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "train"}, "spec": spec})
    };
    let response = respond(with(change(pod("4"), pod("100")), "/subResource", json!("resize")));
    assert!(denial(&response).contains("capacity/pod-too-large"), "{response}");
}

#[test]
fn deletes_and_connects_pass() {
    assert_eq!(respond(json!({"operation": "DELETE", "object": null, "oldObject": job(9)})), plain_pass());
    assert_eq!(respond(json!({"operation": "DELETE", "object": null, "oldObject": null})), plain_pass());
    assert_eq!(respond(json!({"operation": "CONNECT", "subResource": "exec", "object": {}})), plain_pass());
}

#[test]
fn a_job_over_a_ceiling_may_be_relabelled_suspended_or_shrunk_but_not_grown() {
    let webhook = Webhook::with(CEILING);
    for new in [labelled(job(6), json!({"stage": "test"})), with(job(6), "/spec/suspend", json!(true)), job(5)] {
        let response = webhook.respond(change(job(6), new));
        assert!(warnings_of_allowed(&response)[0].starts_with("policy/gpu-ceiling: "), "{response}");
    }
    for new in [job(7), with(job(6), "/spec/parallelism", json!(2))] {
        assert!(denial(&webhook.respond(change(job(6), new))).contains("policy/gpu-ceiling"));
    }
}
