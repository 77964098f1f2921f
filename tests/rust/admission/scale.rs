use willrun::admission::decide;

use super::ownership::owned_by;
use super::*;

fn deployment() -> Value {
    let labels = json!({"app": "serve"});
    let template = json!({"metadata": {"labels": labels}, "spec": {"containers": [container("main", 1)]}});
    let spec = json!({"replicas": 1, "selector": {"matchLabels": labels}, "template": template});
    json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "serve", "namespace": "ml"}, "spec": spec})
}

fn scaling(from: u32, to: u32) -> Value {
    let scale = |replicas| json!({"apiVersion": "autoscaling/v1", "kind": "Scale", "spec": {"replicas": replicas}});
    json!({
        "operation": "UPDATE", "subResource": "scale", "namespace": "ml", "name": "serve",
        "resource": {"group": "apps", "version": "v1", "resource": "deployments"},
        "oldObject": scale(from), "object": scale(to), "userInfo": {"username": "dev"},
    })
}

impl Webhook {
    fn wants(&self, request: Value) -> Option<String> {
        decide(&self.0, body(request).as_bytes(), None).unwrap().wants
    }

    fn scale(&self, request: Value, stored: &Value) -> Value {
        response_in(&decide(&self.0, body(request).as_bytes(), Some(&stored.to_string())).unwrap().response)
    }
}

#[test]
fn the_object_is_wanted_when_it_could_change_the_answer() {
    let webhook = Webhook::with("{}");
    assert_eq!(webhook.wants(scaling(1, 2)).unwrap(), "/apis/apps/v1/namespaces/ml/deployments/serve");
    assert_eq!(webhook.wants(scaling(2, 1)), None);
    assert!(webhook.wants(with(scaling(2, 1), "/namespace", json!("private"))).is_some());
}

#[test]
fn nothing_but_a_job_is_ever_wanted() {
    for (pointer, value) in [
        ("/resource", json!({"group": "", "version": "v1", "resource": "pods"})),
        ("/resource/resource", json!("controllerrevisions")),
        ("/resource/version", json!("v1/..")),
        ("/namespace", json!("..")),
        ("/name", json!("serve?watch=1")),
    ] {
        assert_eq!(Webhook::with("{}").wants(with(scaling(1, 2), pointer, value)), None, "{pointer}");
    }
}

#[test]
fn only_the_owner_scales_an_isolated_job() {
    let (webhook, stored) = (Webhook::with("admins: [root]"), owned_by("user1", deployment()));
    let stopping = |user| by(user, with(scaling(1, 0), "/namespace", json!("private")));
    assert_eq!(webhook.scale(stopping("user1"), &stored)["allowed"], true);
    assert!(denial(&webhook.scale(stopping("user2"), &stored)).contains("owner/not-owner"));

    assert!(denial(&webhook.respond(stopping("user2"))).contains("cannot tell whose it is"));
    assert_eq!(webhook.respond(stopping("root")), plain_pass());
}

#[test]
fn a_kubeflow_job_scales_its_workers() {
    let template = with(job(4), &format!("{CONTAINER}/name"), json!("pytorch"))["spec"]["template"].take();
    let role = json!({"replicas": 1, "template": template});
    let stored = json!({
        "apiVersion": "kubeflow.org/v1", "kind": "PyTorchJob", "metadata": {"name": "serve", "namespace": "ml"},
        "spec": {"pytorchReplicaSpecs": {"Master": role, "Worker": role}},
    });
    let resource = json!({"group": "kubeflow.org", "version": "v1", "resource": "pytorchjobs"});
    let scale = |from, to| Webhook::with("{}").scale(with(scaling(from, to), "/resource", resource.clone()), &stored);
    assert!(denial(&scale(1, 2)).contains("capacity/gang-too-large"));
    assert_eq!(scale(0, 1)["allowed"], true);
    assert_eq!(scale(5, 4)["allowed"], true);
}

#[test]
fn scaling_is_no_way_round_a_ceiling() {
    let webhook = Webhook::with(CEILING);
    let allows = |from, to| webhook.scale(scaling(from, to), &deployment())["allowed"] == true;
    assert_eq!(
        [allows(1, 4), allows(4, 5), allows(8, 9), allows(8, 6), allows(8, 0)],
        [true, false, false, true, true]
    );

    let owner = json!({"apiVersion": "batch/v1", "kind": "Job", "name": "a", "uid": "1", "controller": true});
    let posing_as_child = with(deployment(), "/metadata/ownerReferences", json!([owner]));
    let autoscaling = by("system:serviceaccount:kube-system:horizontal-pod-autoscaler", scaling(4, 5));
    assert!(denial(&webhook.scale(autoscaling, &posing_as_child)).contains("policy/gpu-ceiling"));
}

#[test]
fn without_the_object_only_growth_under_a_ceiling_is_refused() {
    assert!(denial(&Webhook::with(CEILING).respond(scaling(1, 2))).contains("error[admission/scale]"));
    assert_eq!(Webhook::with(CEILING).respond(scaling(2, 1)), plain_pass());
    let naming = "policies: [{name: short, expression: 'size(object.metadata.name) < 9', message: Too long}]";
    assert_eq!(Webhook::with(naming).respond(scaling(1, 2)), plain_pass());
}
