use super::subject::{REFUSED, ROLE_JOBS, TRAIN_JOB, TrainJob, may_be_arenas};
use crate::diagnostic::GateId;
use crate::document::Lookup;
use crate::kube::Kind;
use crate::kube::name::{Shape, index_digits};
use crate::rules::names::DerivedName;
use crate::rules::operator::service_name;
use crate::rules::{Context, Reporter};
use crate::workload::count;
use crate::workload::kubeflow::{Dialect, Role};

rule! {
    /// A job's name cannot start the names that are made from it.
    ///
    /// Each pod has a Service `<job>-<role>-<index>`, which must start with a letter, hold no dot and fit in 63
    /// characters. That leaves 54 for a job of up to ten workers. A v1 MPIJob has no Services, and may have 63.
    ///
    /// ```yaml fails
    /// apiVersion: trainer.kubeflow.org/v1alpha1
    /// kind: TrainJob
    /// metadata: {name: 3d-unet}
    /// spec: {runtimeRef: {name: torch}}
    /// ```
    /// ```yaml passes
    /// apiVersion: trainer.kubeflow.org/v1alpha1
    /// kind: TrainJob
    /// metadata: {name: unet-3d}
    /// spec: {runtimeRef: {name: torch}}
    /// ```
    id: "kubeflow/name",
    severity: Error,
    gate: Operator,
    follows: "Training Operator 1.9, MPI Operator 0.8 and Trainer 2.3",
    checks: [Kinds(ROLE_JOBS, check_role_job), Kinds(TRAIN_JOB, check_train_job)],
}

fn check_role_job(cx: &Context, report: &mut Reporter) {
    let Some(dialect) = Dialect::of(&cx.object) else { return };
    let (roles, shape) = (dialect.active_roles(&cx.object), Shape::Dns1035Label);
    if dialect.is_mpi_operator {
        let workers = roles.filter(|role| role.name == "Worker").map(|role| role.replicas().now).max();
        let suffix = &format!("-worker-{}", workers.unwrap_or_default().saturating_sub(1));
        DerivedName { what: "a worker's host", suffix, shape, outcome: REFUSED }.check(cx, report);
    } else if dialect.kind == Kind::MpiJob {
        let outcome = "its pods can never be created";
        let label = DerivedName { what: "a label of its pods", suffix: "", shape: Shape::LabelWord, outcome };
        if let Some(finding) = label.check(cx, report) {
            finding.at_gate(GateId::Pods);
        }
    } else {
        // Arena's own PyTorch operator makes a Service for the master alone.
        let only_master = dialect.kind == Kind::PyTorchJob && may_be_arenas(cx);
        let has_services = |role: &Role| role.replicas().now > 0 && (!only_master || role.name == "Master");
        let longest =
            roles.filter(has_services).max_by_key(|role| role.node.key().len() + index_digits(role.replicas().now));
        let suffix =
            longest.map(|role| format!("-{}-{}", role.node.key().to_ascii_lowercase(), role.replicas().now - 1));
        let (suffix, outcome) = (&suffix.unwrap_or_default(), "the job never starts");
        // Training Operator's webhook refuses a leading digit, even where the API server takes it.
        let shape = if may_be_arenas(cx) { service_name(cx) } else { shape };
        DerivedName { what: "a Service", suffix, shape, outcome }.check(cx, report);
    }
}

fn check_train_job(cx: &Context, report: &mut Reporter) {
    let shape = Shape::Dns1035Label;
    let own = DerivedName { what: "a TrainJob", suffix: "", shape, outcome: "the API server refuses it" };
    if let Some(finding) = own.check(cx, report) {
        finding.at_gate(GateId::ApiServer);
        return;
    }
    // With a runtime, the names of Jobs and pods are those of its JobSet.
    if let Some(job) = TrainJob::of(cx) {
        let volume = DerivedName { what: "Flux's volume", suffix: "-flux-entrypoint", shape, outcome: "no pod starts" };
        if let Some(finding) = job.runtime.policy("flux").and_then(|_| volume.check(cx, report)) {
            finding.warning_if(job.base.listed.is_in_other_file);
        }
        return;
    }
    let nodes = count(cx.object.spec().at(&["trainer", "numNodes"])).unwrap_or(1);
    let suffix = &format!("-node-0-{}-xxxxx", nodes.saturating_sub(1));
    let pod =
        DerivedName { what: "a pod on the usual runtimes", suffix, shape, outcome: "its JobSet would be refused" };
    if let Some(finding) = pod.check(cx, report) {
        finding.warning();
    }
}
