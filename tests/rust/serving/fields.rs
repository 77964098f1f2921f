//! Unknown fields and versions, in the kinds whose projects change fast.

use super::{assert_table, with};
use crate::support::{Site, check, example, patch};

#[test]
fn only_a_plain_mistake_is_an_error() {
    assert_table(
        "inferenceservice",
        "
        predictor: {model: {storageURI: 's3://a/b', storageUri: null}} => error schema/unknown-field
        predictor: {timout: 60} => error schema/unknown-field
        {timeout: 60} => error schema/unknown-field
        predictor: {replicas: 2} => error schema/unknown-field
        predictor: {model: {nvidia.com/gpu: 1}} => error schema/unknown-field
        predictor: {warmPool: {size: 2}} => warning schema/unknown-field
        predictor: {timeouts: {idle: 5}} => warning schema/unknown-field
        explainer: {alibi: {type: AnchorText}} => warning schema/unknown-field
        ",
    );
}

#[test]
fn the_pinned_release_or_the_clusters_crd_proves_any_field_wrong() {
    let service = with("inferenceservice", "predictor: {warmPool: 2}");
    let gives = |site: Site, severity: &str| {
        site.check(&service).gives(&[&format!("{severity} schema/unknown-field spec.predictor.warmPool")]);
    };
    gives(Site::config("operators: {kserve: '0.20'}"), "error");
    gives(Site::config("operators: {kserve: '0.21'}"), "warning");
    gives(Site::config("operators: {kserve: '0.15'}"), "warning");
    let crd = "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: a}, spec: {
        group: serving.kserve.io, names: {kind: InferenceService}, versions: [{name: v1beta1, schema: {openAPIV3Schema:
        {type: object, properties: {spec: {type: object, properties: {predictor: {type: object, properties: {
        minReplicas: {type: integer}, maxReplicas: {type: integer},
        model: {type: object, x-kubernetes-preserve-unknown-fields: true}}}}}}}}}]}}";
    gives(Site::cluster(crd), "error");
}

#[test]
fn a_later_version_or_a_new_kind_is_no_error() {
    let service = example("jobs/llminferenceservice.yaml");
    for version in ["v1alpha3", "v1beta1", "v1"] {
        check(patch(&service, &format!("apiVersion: serving.kserve.io/{version}")))
            .gives(&["warning schema/api-version apiVersion"]);
    }
    check(patch(&example("jobs/workspace.yaml"), "apiVersion: kaito.sh/v1alpha2"))
        .gives(&["warning schema/api-version apiVersion"]);
    check(patch(&example("jobs/service.yaml"), "apiVersion: serving.knative.dev/v1alpha1"))
        .gives(&["error schema/api-version apiVersion"]);
    check("{apiVersion: workloads.x-k8s.io/v1alpha2, kind: RoleBasedGroupSet, metadata: {name: a}}").is_clean();
}
