use super::subject::{TRAIN_JOB, TrainJob};
use crate::document::Lookup;
use crate::rules::{Context, Reporter};

rule! {
    /// A TrainJob sets a variable that its runtime's policy keeps for itself.
    ///
    /// Trainer works out the size of the job and the address of its master, and refuses to be overruled.
    ///
    /// ```yaml cluster
    /// {apiVersion: trainer.kubeflow.org/v1alpha1, kind: ClusterTrainingRuntime, metadata: {name: torch},
    ///  spec: {mlPolicy: {torch: {}}, template: {spec: {replicatedJobs: [{name: node, template: {
    ///    metadata: {labels: {trainer.kubeflow.org/trainjob-ancestor-step: trainer}},
    ///    spec: {template: {spec: {containers: [{name: node}]}}}}}]}}}}
    /// ```
    /// ```yaml fails TrainJob
    /// trainer: {env: [{name: PET_NNODES, value: "2"}]}
    /// ```
    /// ```yaml passes TrainJob
    /// trainer: {numNodes: 2}
    /// ```
    id: "kubeflow/reserved-env",
    severity: Error,
    gate: Operator,
    follows: "Trainer 2.3",
    checks: [Kinds(TRAIN_JOB, check)],
    needs_cluster: true,
}

/// A policy, the prefix of its variables, and the rest of each name.
const RESERVED: [(&str, &str, &[&str]); 3] = [
    ("torch", "PET_", &["NNODES", "NPROC_PER_NODE", "NODE_RANK", "MASTER_ADDR", "MASTER_PORT"]),
    (
        "mpi",
        "OMPI_MCA_",
        &["orte_default_hostfile", "plm_rsh_args", "orte_keep_fqdn_hostnames", "orte_set_default_slots"],
    ),
    ("xgboost", "DMLC_", &["TRACKER_URI", "TRACKER_PORT", "TASK_ID", "NUM_WORKER"]),
];

fn check(cx: &Context, report: &mut Reporter) {
    let Some(job) = TrainJob::of(cx) else { return };
    for (policy, prefix, reserved) in RESERVED.into_iter().filter(|(policy, ..)| job.runtime.policy(policy).is_some()) {
        let names = job.trainer.get("env").items().filter_map(|variable| variable.get("name"));
        for name in names.filter(|name| name.text().strip_prefix(prefix).is_some_and(|rest| reserved.contains(&rest))) {
            let problem = format!("{} is set by the `{policy}` policy of {}", name.describe(), job.runtime_noun());
            job.refuse(report, name, &problem).help("Remove it; `numNodes` and `numProcPerNode` set the job's size");
        }
    }
}
