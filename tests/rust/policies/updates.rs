//! The config's policies in the webhook, where a stored job may be in breach already.

use serde_json::{Value, json};

use super::{config, validating};
use crate::support::{POD, Site, container, example, patch, with_spec, yaml};

fn allows(site: Site, user: &str, old: Option<&str>, new: &str) -> bool {
    let request = json!({
        "uid": "1",
        "operation": if old.is_some() { "UPDATE" } else { "CREATE" },
        "userInfo": {"username": user, "groups": ["staff"]},
        "object": yaml(new),
        "oldObject": old.map(yaml),
    });
    let review = json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request});
    let answer = willrun::admission::review(&site.engine().unwrap(), review.to_string().as_bytes()).unwrap();
    serde_json::from_str::<Value>(&answer).unwrap()["response"]["allowed"] == true
}

fn may_change(expression: &str, old: &str, new: &str) -> bool {
    // A level in the config must not take the excuse away.
    allows(Site::config(&patch(&config(expression), "rules: {policy/*: error}")), "user1", Some(old), new)
}

fn workers(count: u32) -> String {
    with_spec(&example("jobs/pytorchjob.yaml"), &format!("pytorchReplicaSpecs: {{Worker: {{replicas: {count}}}}}"))
}

#[test]
fn a_job_over_a_ceiling_can_be_relabelled_suspended_or_shrunk_but_not_grown() {
    for ceiling in [
        "workload.gpus <= 64",
        "!(workload.pods > 20)",
        "workload.pods == 1 || workload.gpus <= 64",
        "workload.groups.all(g, g.replicas * g.gpus < 65)",
    ] {
        let stored = workers(90);
        assert!(may_change(ceiling, &stored, &patch(&stored, "metadata: {labels: {team: a}}")));
        assert!(may_change(ceiling, &stored, &with_spec(&stored, "runPolicy: {suspend: true}")));
        assert!(may_change(ceiling, &stored, &workers(80)));
        assert!(!may_change(ceiling, &stored, &workers(91)));
        assert!(!may_change(ceiling, &workers(2), &workers(80)));
    }
}

#[test]
fn below_a_floor_it_may_only_come_nearer() {
    let memory = |amount: &str| container(&format!("resources: {{requests: {{memory: {amount}}}}}"));
    let floor = "quantity(workload.totals.memory).compareTo(quantity('8Gi')) >= 0";
    assert!(may_change(floor, &memory("2Gi"), &memory("4Gi")));
    assert!(!may_change(floor, &memory("2Gi"), &memory("1Gi")));
}

#[test]
fn one_bad_value_excuses_no_other() {
    let images = |images: &[&str]| {
        let each =
            |(at, image)| json!({"name": format!("c{at}"), "image": image, "resources": {"requests": {"cpu": 1}}});
        with_spec(POD, &json!({"containers": images.iter().enumerate().map(each).collect::<Vec<_>>()}).to_string())
    };
    let (ours, stored) = ("workload.containers.all(c, c.image.startsWith('ours/'))", images(&["bad:1", "ours/a:1"]));
    assert!(may_change(ours, &stored, &images(&["ours/a:2", "bad:1"])));
    assert!(!may_change(ours, &stored, &images(&["bad:2", "ours/a:1"])));
    assert!(!may_change(ours, &stored, &images(&["bad:1", "bad:1"])));
    let counted = "size(workload.containers.filter(c, !c.image.startsWith('ours/'))) == 0";
    assert!(!may_change(counted, &stored, &images(&["bad:2", "ours/a:1"])));
}

#[test]
fn a_job_that_lacks_a_label_may_get_other_labels() {
    let labelled = |labels: &str| patch(POD, &format!("metadata: {{labels: {{{labels}}}}}"));
    let required = "['team', 'project'].all(key, object.metadata.?labels[key].orValue('') != '')";
    assert!(may_change(required, POD, &labelled("other: a")));
    assert!(may_change(required, POD, &labelled("team: a")));
    for team in ["object.metadata.labels.team != ''", "has(object.metadata.labels) && 'team' in object.metadata.labels"]
    {
        assert!(may_change(team, POD, &labelled("other: a")));
    }
    assert!(!may_change(required, &labelled("team: a"), &labelled("project: a")));
}

#[test]
fn a_policy_on_updates_is_never_excused() {
    assert!(!may_change("request.operation != 'UPDATE' || 'admins' in request.userInfo.groups", POD, POD));
}

#[test]
fn what_a_controller_makes_for_a_job_is_not_judged_again() {
    let (site, controller) = (config("false"), "system:serviceaccount:kube-system:job-controller");
    let owner = "{apiVersion: batch/v1, kind: Job, name: a, uid: b, controller: true}";
    let child = patch(POD, &format!("metadata: {{ownerReferences: [{owner}]}}"));
    assert!(allows(Site::config(&site), controller, None, &child));
    assert!(!allows(Site::config(&site), "user1", None, &child));
}

#[test]
fn a_value_past_our_library_does_not_pass() {
    let site = config("url(object.metadata.annotations.source).getHost() == 'a.example'");
    let job = patch(POD, "metadata: {annotations: {source: 'https://user@b.example/'}}");
    assert!(!allows(Site::config(&site), "user1", None, &job));
}

#[test]
fn the_clusters_own_policies_are_left_to_the_api_server() {
    assert!(allows(Site::cluster(&validating("false")), "user1", None, POD));
}
