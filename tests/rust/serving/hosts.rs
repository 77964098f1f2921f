//! What follows from the list of kinds: completion, hover, snapshots and ownership.

use super::with;
use crate::support::{Site, example, patch, yaml};
use willrun::diagnostic::LineIndex;
use willrun::engine::snapshot::{RESOURCES, Reach, Snapshot};
use willrun::kube::Kind;
use willrun::{CheckOptions, Source, editor};

const MODEL: &str =
    "apiVersion: serving.kserve.io/v1beta1\nkind: InferenceService\nspec:\n  predictor:\n    model:\n      ";

#[test]
fn an_editor_offers_the_fields_and_the_clusters_runtimes() {
    let engine = Site::cluster(&example("jobs/servingruntime.yaml")).engine().unwrap();
    let at = |rest: &str| {
        let text = format!("{MODEL}{}", rest.replace('|', ""));
        let position = LineIndex::new(&text).position(MODEL.len() + rest.find('|').unwrap());
        (text, position)
    };
    for (rest, wanted) in [("stor|", "storageUri"), ("runtime: |", "team-server")] {
        let (text, position) = at(rest);
        let items = editor::complete(&engine, Source::new("job.yaml", &text), position).items;
        assert!(items.iter().any(|item| item.label == wanted), "{items:?}");
    }
    let (text, position) = at("storage|Uri: s3://a/b");
    assert_eq!(
        editor::hover(&engine, Source::new("job.yaml", &text), position).unwrap().text,
        "`storageUri`: a string."
    );
}

#[test]
fn a_snapshots_runtimes_serve_their_services_and_prove_one_missing() {
    let mut snapshot = Snapshot::new("v1.34.3");
    for (kind, objects) in [
        (Kind::ServingRuntime, vec![yaml(&example("jobs/servingruntime.yaml"))]),
        (Kind::ClusterServingRuntime, Vec::new()),
    ] {
        snapshot.add(
            RESOURCES.into_iter().find(|resource| resource.kind == kind).unwrap(),
            &objects,
            Reach::Everything,
        );
    }
    let text = snapshot.to_string();
    let service = |runtime| {
        with("inferenceservice", &format!("predictor: {{model: {{modelFormat: {{name: onnx}}, runtime: {runtime}}}}}"))
    };
    Site::cluster(&text).check(service("team-server")).is_clean();
    Site::cluster(&text).check(service("other")).gives(&["error kserve/runtime spec.predictor.model.runtime"]);
}

#[test]
fn in_an_isolated_namespace_a_service_needs_its_owners_id_and_its_children_do_not() {
    let namespace =
        "{apiVersion: v1, kind: Namespace, metadata: {name: ml, labels: {arena.kubeflow.org/isolate-user: 'true'}}}";
    let engine = Site::cluster(namespace).engine().unwrap();
    let errors = |user: &str, kind: &str| {
        let object = patch(&example(&format!("jobs/{kind}.yaml")), "metadata: {namespace: ml}");
        let options = CheckOptions { user: Some(user), ..CheckOptions::default() };
        engine.check(&[Source::new("job.yaml", &object)], &options).summary.errors
    };
    assert_eq!(errors("user1", "inferenceservice"), 1);
    for (account, child) in [
        ("kserve:kserve-controller-manager", "service"),
        ("kserve:llmisvc-controller-manager", "leaderworkerset"),
        ("knative-serving:controller", "deployment"),
        ("kubeflow:notebook-controller-service-account", "statefulset"),
        ("aibrix-system:aibrix-controller-manager", "raycluster"),
    ] {
        assert_eq!(errors(&format!("system:serviceaccount:{account}"), child), 0, "{account}");
    }
}
