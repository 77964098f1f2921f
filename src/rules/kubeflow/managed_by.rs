use super::subject::{REFUSED, ROLE_JOBS, TRAIN_JOB, one_of};
use crate::diagnostic::GateId;
use crate::document::Lookup;
use crate::kube::Kind;
use crate::rules::{Context, Reporter};
use crate::workload::kubeflow::Dialect;

rule! {
    /// `managedBy` names neither the job's own operator nor MultiKueue.
    ///
    /// ```yaml fails PyTorchJob
    /// runPolicy: {managedBy: kubeflow.org/mpi-operator}
    /// ```
    /// ```yaml passes PyTorchJob
    /// runPolicy: {managedBy: kueue.x-k8s.io/multikueue}
    /// ```
    id: "kubeflow/managed-by",
    severity: Error,
    gate: Operator,
    follows: "Training Operator 1.9, MPI Operator 0.8 and Trainer 2.3",
    checks: [Kinds(ROLE_JOBS, check_role_job), Kinds(TRAIN_JOB, check_train_job)],
}

const MULTIKUEUE: &str = "kueue.x-k8s.io/multikueue";

fn check_role_job(cx: &Context, report: &mut Reporter) {
    let Some(dialect) = Dialect::of(&cx.object) else { return };
    let own = if dialect.is_mpi_operator { "kubeflow.org/mpi-operator" } else { "kubeflow.org/training-operator" };
    let is_checked = dialect.is_mpi_operator || !matches!(dialect.kind, Kind::JaxJob | Kind::MpiJob);
    let outcome = if is_checked { REFUSED } else { "the job waits for a controller of that name" };
    if let Some(finding) = one_of(cx.object.spec().at(&["runPolicy", "managedBy"]), &[own, MULTIKUEUE], outcome, report)
    {
        finding.warning_if(!is_checked);
    }
}

fn check_train_job(cx: &Context, report: &mut Reporter) {
    let managers = ["trainer.kubeflow.org/trainjob-controller", MULTIKUEUE];
    if let Some(finding) = one_of(cx.object.spec().get("managedBy"), &managers, "the API server refuses it", report) {
        finding.at_gate(GateId::ApiServer);
    }
}
