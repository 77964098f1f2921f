//! Jobs as Arena sends them.

use super::{check_job, gangs, groups, job, longest_name, named};
use crate::support::{Site, check, patch, plan, with_spec};

pub const FLAT_MPI_JOB: &str =
    "{apiVersion: kubeflow.org/v1alpha1, kind: MPIJob, metadata: {name: allreduce, namespace: ml},
    spec: {replicas: 3, launcherResources: {limits: {cpu: 500m}}, template: {spec: {restartPolicy: Never,
    containers: [{name: mpi, image: 'registry.example/train:1', resources: {limits: {cpu: 4, nvidia.com/gpu: 1}}}]}}}}";

fn sent_as(manifest: &str, trainer: &str) -> String {
    patch(manifest, &format!("metadata: {{labels: {{app: {trainer}, release: any, createdBy: null}}}}"))
}

fn pytorch_crd(run_policy_field: &str) -> String {
    format!(
        "{{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition,
        metadata: {{name: pytorchjobs.kubeflow.org}},
        spec: {{group: kubeflow.org, scope: Namespaced, names: {{plural: pytorchjobs, kind: PyTorchJob}},
        versions: [{{name: v1, served: true, storage: true, schema: {{openAPIV3Schema: {{type: object, properties: {{
        spec: {{type: object, properties: {{{run_policy_field},
        pytorchReplicaSpecs: {{type: object, x-kubernetes-preserve-unknown-fields: true}}}}}}}}}}}}}}]}}}}"
    )
}

#[test]
fn every_trainer_allows_49_characters() {
    for (trainer, manifest) in [
        ("tfjob", job("tfjob", "{}")),
        ("pytorchjob", job("pytorchjob", "{}")),
        ("mpijob", FLAT_MPI_JOB.to_owned()),
        ("etjob", job("trainingjob", "{}")),
        ("deepspeedjob", job("trainingjob", "{}")),
        ("volcanojob", job("volcanojob", "{}")),
        ("sparkjob", job("sparkapplication", "{}")),
    ] {
        longest_name(check, &sent_as(&manifest, trainer), 49, "warning arena/name");
    }
    longest_name(check, FLAT_MPI_JOB, 63, "warning arena/name");
}

#[test]
fn a_name_that_the_operator_refuses_stays_an_error() {
    let manifest = sent_as(&job("tfjob", "{}"), "tfjob");
    check(named(&manifest, &"a".repeat(55))).gives(&["error kubeflow/name metadata.name"]);
    check(named(&manifest, "3d")).gives(&["error kubeflow/name metadata.name"]);
    Site::version("1.36").check(named(&manifest, "3d")).is_clean();
    Site::version("1.36").check(named(&job("tfjob", "{}"), "3d")).gives(&["error kubeflow/name metadata.name"]);
}

#[test]
fn training_operators_own_checks_are_in_doubt_where_arenas_operator_may_run() {
    let unstated = job("pytorchjob", "pytorchReplicaSpecs: {Master: {replicas: null}}");
    let finding = |severity| format!("{severity} kubeflow/replicas spec.pytorchReplicaSpecs.Master.replicas");
    let labelled = sent_as(&unstated, "pytorchjob");
    check(&labelled).gives(&[&finding("warning")]);
    check(with_spec(&labelled, "runPolicy: {}")).gives(&[&finding("error")]);
    Site::cluster(&pytorch_crd("runPolicy: {type: object}")).check(&labelled).gives(&[&finding("error")]);
    Site::cluster(&pytorch_crd("cleanPodPolicy: {type: string}")).check(&unstated).gives(&[&finding("warning")]);
    check(with_spec(&labelled, "pytorchReplicaSpecs: {Master: {replicas: 2}}")).gives(&[&finding("error")]);
}

#[test]
fn stale_labels_hide_a_job_from_arena() {
    let with = |labels| check(patch(&job("trainingjob", "{}"), &format!("metadata: {{labels: {labels}}}")));
    with("{release: old}").gives(&["warning arena/unlisted metadata.labels.release"]);
    with("{app: tfjob}").gives(&["warning arena/unlisted metadata.labels.app"]).says("`etjob` or `deepspeedjob`");
    with("{app: deepspeedjob}").is_clean();
    with("{app: speech, release: old}").is_clean();
}

#[test]
fn a_flat_mpi_job_has_a_launcher_of_its_own_size() {
    let planned = plan(FLAT_MPI_JOB);
    assert_eq!(groups(&planned), ["*launcher:1", "worker:3"]);
    assert_eq!((&planned["totals"]["cpu"], &planned["totals"]["gpus"]), (&"12500m".into(), &3.into()));
    assert_eq!(gangs(FLAT_MPI_JOB), ["launcher+worker=4"]);
    check(with_spec(FLAT_MPI_JOB, "launcherResources: {requests: {cpu: 1}}"))
        .gives(&["error k8s/request-above-limit spec.launcherResources.requests.cpu"]);
    check(with_spec(FLAT_MPI_JOB, "template: {spec: {containers: {0: {image: null}}}}"))
        .gives(&["error k8s/invalid-container spec.template.spec.containers[0].image"]);
    for spec in ["gpus: 8", "replicas: null"] {
        check(with_spec(FLAT_MPI_JOB, spec)).gives(&["warning arena/workers spec.replicas"]);
    }
}

#[test]
fn an_elastic_job_needs_only_its_least_workers() {
    let manifest = job("trainingjob", "{}");
    assert_eq!(groups(&plan(&manifest)), ["*launcher:1", "worker:2"]);
    assert_eq!(plan(&manifest)["groups"][1]["maxReplicas"], 8);
    assert_eq!(gangs(&manifest), ["launcher+worker=2"]);
    check_job("trainingjob", "etReplicaSpecs: {worker: {replicas: 9}}")
        .gives(&["warning arena/workers spec.etReplicaSpecs.worker.replicas"]);
    check_job("trainingjob", "etReplicaSpecs: {worker: {restartPolicy: never}}")
        .gives(&["warning kubeflow/restart-policy spec.etReplicaSpecs.worker.restartPolicy"]);
}
