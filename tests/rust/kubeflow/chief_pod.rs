//! The chief among a job's live pods, as `plan` names it.

use super::arena::FLAT_MPI_JOB;
use super::job;
use super::roles::with_role;
use crate::support::{patch, plan};

fn pod(name: &str, labels: &str, phase: &str, minute: u8) -> String {
    format!(
        "{{apiVersion: v1, kind: Pod, metadata: {{name: {name}, namespace: ml, labels: {{{labels}}},
        creationTimestamp: '2026-03-01T10:{minute:02}:00Z'}}, status: {{phase: {phase}}}}}"
    )
}

fn chief(job: &str, pods: &[String]) -> Option<String> {
    plan(&format!("{job}\n---\n{}", pods.join("\n---\n")))["chiefPod"].as_str().map(str::to_owned)
}

#[test]
fn the_newest_that_is_not_pending_wins() {
    let labels = "app: pytorchjob, release: bert, pytorch-replica-type: master";
    let of = |pods: &[(&str, &str, u8)]| {
        let pods: Vec<_> = pods.iter().map(|&(name, phase, minute)| pod(name, labels, phase, minute)).collect();
        chief(&job("pytorchjob", "{}"), &pods)
    };
    assert_eq!(of(&[("a", "Running", 1), ("b", "Failed", 2), ("c", "Pending", 3)]).unwrap(), "b");
    assert_eq!(of(&[("a", "Pending", 2), ("b", "Pending", 3), ("c", "Pending", 1)]).unwrap(), "b");
    assert_eq!(of(&[("a", "Running", 1), ("b", "Running", 1)]).unwrap(), "a");
    assert_eq!(of(&[]), None);
}

#[test]
fn each_kind_has_its_own_labels() {
    let kubeflow = |job: &str, role: &str, index: u8| {
        let prefix = "training.kubeflow.org";
        format!("{prefix}/job-name: {job}, {prefix}/replica-type: {role}, {prefix}/replica-index: '{index}'")
    };
    let arena = |trainer: &str, job: &str, label: &str| format!("app: {trainer}, release: {job}, {label}");
    let jobset = |entry: &str| {
        format!("jobset.sigs.k8s.io/jobset-name: rollout, jobset.sigs.k8s.io/replicatedjob-name: {entry}")
    };
    let tf_job = job("tfjob", "{}");
    let named = |kind| patch(&job(kind, "{}"), "metadata: {name: x}");
    for (manifest, other, wanted) in [
        (tf_job.clone(), kubeflow("ranker", "worker", 1), kubeflow("ranker", "worker", 0)),
        (
            with_role(&tf_job, "tfReplicaSpecs", "Chief", true),
            kubeflow("ranker", "worker", 0),
            kubeflow("ranker", "chief", 0),
        ),
        (job("pytorchjob", "{}"), kubeflow("other", "master", 0), kubeflow("bert", "master", 0)),
        (job("mpijob", "{}"), kubeflow("allreduce", "worker", 0), kubeflow("allreduce", "launcher", 0)),
        (
            FLAT_MPI_JOB.into(),
            arena("tfjob", "allreduce", "mpi_role_type: launcher"),
            arena("mpijob", "allreduce", "mpi_role_type: launcher"),
        ),
        (
            named("trainingjob"),
            arena("etjob", "x", "training-job-role: worker"),
            arena("deepspeedjob", "x", "training-job-role: launcher"),
        ),
        (named("volcanojob"), arena("volcanojob", "x", "a: b"), arena("volcanojob", "x", "volcano-role: driver")),
        (
            named("sparkapplication"),
            arena("sparkjob", "x", "spark-role: executor"),
            arena("sparkjob", "x", "spark-role: driver"),
        ),
        (job("jobset", "{}"), jobset("workers"), jobset("driver")),
    ] {
        let pods = [pod("other", &other, "Running", 2), pod("wanted", &wanted, "Running", 1)];
        assert_eq!(chief(&manifest, &pods).as_deref(), Some("wanted"), "{wanted}");
    }
}

#[test]
fn a_pod_belongs_to_its_owner_in_its_own_namespace() {
    let master = pod("master", "training.kubeflow.org/replica-type: master", "Running", 1);
    let owned_by = |kind| patch(&master, &format!("metadata: {{ownerReferences: [{{kind: {kind}, name: bert}}]}}"));
    let of = |pod| chief(&job("pytorchjob", "{}"), &[pod]);
    assert_eq!(of(owned_by("PyTorchJob")).unwrap(), "master");
    assert_eq!(of(owned_by("XGBoostJob")), None);
    assert_eq!(of(patch(&owned_by("PyTorchJob"), "metadata: {namespace: other}")), None);
}
