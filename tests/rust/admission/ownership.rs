use willrun::policy::ownership::{ID_LABEL, id_of};

use super::*;

pub fn owned_by(user: &str, object: Value) -> Value {
    with(labelled(object, json!({ID_LABEL: id_of(user)})), "/metadata/namespace", json!("private"))
}

fn deletion(stored: Value) -> Value {
    json!({"operation": "DELETE", "oldObject": stored})
}

fn who_may(request: &Value) -> Vec<&'static str> {
    let webhook = Webhook::with("admins: [root]");
    let is_allowed = |user: &&str| webhook.respond(by(user, request.clone()))["allowed"] == true;
    ["user1", "user2", "", "root", JOB_CONTROLLER].into_iter().filter(is_allowed).collect()
}

#[test]
fn only_the_owner_an_admin_or_a_controller_operates_a_job() {
    let stored = owned_by("user1", job(1));
    let suspension = change(stored.clone(), with(stored.clone(), "/spec/suspend", json!(true)));
    let in_a_later_version = deletion(with(stored.clone(), "/apiVersion", json!("batch/v2")));
    for request in [creation(stored.clone()), suspension, deletion(stored), in_a_later_version] {
        assert_eq!(who_may(&request), ["user1", "root", JOB_CONTROLLER], "{request}");
    }
}

#[test]
fn deleting_is_subject_to_ownership_alone() {
    let request = deletion(owned_by("user1", job(9)));
    assert_eq!(respond(by("user1", request.clone())), plain_pass());
    assert!(denial(&respond(by("user2", request))).contains("has 1 error\n\nerror[owner/not-owner]"));
}

#[test]
fn the_id_cannot_be_changed() {
    assert_eq!(who_may(&change(owned_by("user1", job(1)), owned_by("user2", job(1)))), [JOB_CONTROLLER]);
}

#[test]
fn anyone_may_remove_a_finalizer_but_not_add_one() {
    let held = |name: &str| with(owned_by("user1", job(1)), "/metadata/finalizers", json!([name]));
    assert!(who_may(&change(held("a.example/x"), owned_by("user1", job(1)))).contains(&"user2"));
    let two = with(held(""), "/metadata/finalizers", json!(["a.example/x", "b.example/y"]));
    assert!(!who_may(&change(two, held("c.example/z"))).contains(&"user2"));
}
