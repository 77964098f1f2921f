use super::{crd, shape};
use crate::support::{Site, check};

const FLAT: &str = "cleanPodPolicy: All";
const NESTED: &str = "runPolicy: {cleanPodPolicy: All}";
const ARENAS_LABELS: &str = "app: tfjob, release: a";

fn tf_job(labels: &str, policy: &str) -> String {
    format!(
        "{{apiVersion: kubeflow.org/v1, kind: TFJob, metadata: {{name: a, labels: {{{labels}}}}}, spec: {{tfReplicaSpecs: {{}}, {policy}}}}}"
    )
}

fn tf_crd(fields: &str) -> String {
    crd(
        "kubeflow.org",
        "TFJob",
        &format!("{{type: object, properties: {{tfReplicaSpecs: {{type: object}}, {fields}}}}}"),
    )
}

fn list(item: &str) -> String {
    format!("{{apiVersion: v1, kind: List, items: [{item}]}}")
}

#[test]
fn only_a_complete_list_proves_that_an_operator_is_missing() {
    let (other, job) = (crd("example.com", "Widget", "{}"), tf_job("", ""));
    shape(Site::cluster(&other).check(&job)).is_clean();
    shape(Site::cluster(&list(&tf_crd(""))).check(&job)).is_clean();
    shape(Site::cluster(&list(&other)).check(&job))
        .gives(&["error operator/not-installed kind"])
        .says("training-operator");
    shape(Site::cluster(&list(&other)).check(crate::support::POD)).is_clean();
}

#[test]
fn a_crd_beside_the_job_is_about_to_be_installed() {
    let definition = crate::support::patch(&tf_crd(""), "metadata: {name: tfjobs.kubeflow.org}");
    let cluster = list(&crd("example.com", "Widget", "{}"));
    shape(Site::cluster(&cluster).check(format!("---\n{definition}\n---\n{}", tf_job("", "")))).is_clean();
}

#[test]
fn a_version_must_be_served() {
    let cluster = tf_crd("").replace("served: true", "served: false");
    Site::cluster(&cluster).check(tf_job("", "")).gives(&["error operator/version-not-installed apiVersion"]);
}

#[test]
fn without_a_crd_only_arenas_jobs_may_have_a_flat_run_policy() {
    shape(check(tf_job("", NESTED))).is_clean();
    shape(check(tf_job("", FLAT))).gives(&["error operator/run-policy spec.cleanPodPolicy"]);
    shape(check(tf_job(ARENAS_LABELS, NESTED))).is_clean();
    shape(check(tf_job(ARENAS_LABELS, FLAT))).is_clean();
    shape(check(tf_job(ARENAS_LABELS, &format!("{FLAT}, {NESTED}"))))
        .gives(&["error operator/run-policy spec.cleanPodPolicy"]);
}

#[test]
fn a_given_crd_decides_the_form_even_for_arenas_jobs() {
    let flat = tf_crd("cleanPodPolicy: {type: string}");
    shape(Site::cluster(&flat).check(tf_job("", FLAT))).is_clean();
    shape(Site::cluster(&flat).check(tf_job(ARENAS_LABELS, NESTED)))
        .gives(&["error operator/run-policy spec.runPolicy"]);

    for policy in ["properties: {cleanPodPolicy: {type: string}}", "x-kubernetes-preserve-unknown-fields: true"] {
        let nested = tf_crd(&format!("runPolicy: {{type: object, {policy}}}"));
        shape(Site::cluster(&nested).check(tf_job("", NESTED))).is_clean();
        shape(Site::cluster(&nested).check(tf_job(ARENAS_LABELS, FLAT)))
            .gives(&["error operator/run-policy spec.cleanPodPolicy"]);
    }
}

#[test]
fn an_mpi_job_follows_its_api_version() {
    let job = |version: &str, spec: &str| {
        shape(check(format!(
            "{{apiVersion: kubeflow.org/{version}, kind: MPIJob, metadata: {{name: a}}, spec: {{{spec}}}}}"
        )))
    };
    job("v1alpha1", "replicas: 2").is_clean();
    job("v1", "mpiReplicaSpecs: {}, mainContainer: a").is_clean();
    job("v2beta1", "mpiReplicaSpecs: {}, sshAuthMountPath: a").is_clean();
    job("v1", "mpiReplicaSpecs: {}, sshAuthMountPath: a").gives(&["error schema/unknown-field spec.sshAuthMountPath"]);
}
