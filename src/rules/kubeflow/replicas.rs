use super::subject::{REFUSED, ROLE_JOBS, RUNTIMES, TRAIN_JOB, TrainJob, may_be_arenas, since};
use crate::diagnostic::words::quote;
use crate::document::{Lookup, Node};
use crate::kube::Kind;
use crate::rules::{Context, Reporter};
use crate::workload::kubeflow::{Dialect, Role};
use crate::workload::trainer::Runtime;

rule! {
    /// A role has a number of replicas that its operator does not take.
    ///
    /// A `Master` of PyTorch or XGBoost must state `replicas: 1`, since defaults are filled in only after the check.
    /// An MPIJob has one `Launcher`, and its `Worker` has none unless it says so. A TrainJob needs a node.
    ///
    /// ```yaml fails PyTorchJob
    /// pytorchReplicaSpecs: {Master: {replicas: 2}}
    /// ```
    /// ```yaml passes PyTorchJob
    /// pytorchReplicaSpecs: {Master: {replicas: 1}}
    /// ```
    id: "kubeflow/replicas",
    severity: Error,
    gate: Operator,
    follows: "Training Operator 1.9, MPI Operator 0.8 and Trainer 2.3",
    checks: [Kinds(ROLE_JOBS, check_roles), Kinds(TRAIN_JOB, check_train_job), Kinds(RUNTIMES, check_runtime)],
}

const EXACTLY_ONE: (&str, &str) = ("must have 1", "Set `replicas: 1`, and add workers for more pods");
const AT_LEAST_ONE: (&str, &str) = ("must have 1 or more", "Set `replicas` to 1 or more, or remove the role");

fn check_roles(cx: &Context, report: &mut Reporter) {
    let Some(dialect) = Dialect::of(&cx.object) else { return };
    for role in dialect.active_roles(&cx.object) {
        let check = |report: &mut Reporter| check_role(role, dialect, cx, report);
        match (dialect.kind, role.name, role.node.get("replicas").int()) {
            (Kind::PyTorchJob, "Master", None) => since(8).check(cx, report, check),
            (Kind::PyTorchJob, "Worker", Some(0)) => since(9).check(cx, report, check),
            _ => check(report),
        }
    }
}

fn check_role(role: Role, dialect: &Dialect, cx: &Context, report: &mut Reporter) {
    let written = role.node.get("replicas").int();
    let ((demand, help), outcome, is_in_doubt) = match (dialect.kind, role.name, written) {
        (_, _, Some(1)) => return,
        (Kind::PyTorchJob | Kind::XgBoostJob, "Master", _) => {
            (EXACTLY_ONE, REFUSED, written.is_none() && may_be_arenas(cx))
        }
        (Kind::MpiJob, "Launcher", Some(_)) => (EXACTLY_ONE, REFUSED, false),
        (Kind::TfJob, "Chief" | "Master", Some(2..)) => (EXACTLY_ONE, "TensorFlow refuses the cluster", true),
        (Kind::PyTorchJob, "Worker", Some(..=0)) => (AT_LEAST_ONE, REFUSED, may_be_arenas(cx)),
        (Kind::MpiJob, "Worker", None | Some(..=0)) if dialect.is_mpi_operator => (AT_LEAST_ONE, REFUSED, false),
        (Kind::MpiJob, "Worker", None) | (_, _, Some(..=-1)) => (AT_LEAST_ONE, "it gets no pods", true),
        _ => return,
    };
    let stated = written.map_or("states no `replicas`".to_owned(), |count| format!("has {count} replicas"));
    let message = format!("{} {stated} but {demand}, so {outcome}", quote(role.node.key()));
    let finding = report.at_field(role.node, "replicas", message).help(help).warning_if(is_in_doubt);
    if let Some(replicas) = role.node.get("replicas") {
        finding.replacement("Ask for 1", false, replicas, "1".into());
    }
}

fn check_train_job(cx: &Context, report: &mut Reporter) {
    let job = TrainJob::of(cx);
    let own = cx.object.spec().at(&["trainer", "numNodes"]);
    // Such a runtime always keeps one node beside its launcher.
    if own.is_some() && job.as_ref().is_some_and(|job| job.runtime.runs_launcher_as_node()) {
        return;
    }
    let inherited = job.as_ref().filter(|job| !job.base.listed.is_sibling);
    let is_in_doubt = job.as_ref().is_none_or(|job| job.base.listed.is_in_other_file);
    check_nodes(own.or_else(|| inherited?.runtime.ml_policy().get("numNodes")), is_in_doubt, report);
}

fn check_runtime(cx: &Context, report: &mut Reporter) {
    // A TrainJob may state its own number.
    check_nodes(Runtime::new(cx.object.root).ml_policy().get("numNodes"), true, report);
}

fn check_nodes(nodes: Option<Node>, is_in_doubt: bool, report: &mut Reporter) {
    let Some((nodes, count @ ..=0)) = nodes.zip(nodes.int()) else { return };
    let outcome = if count == 0 { "nothing is trained" } else { "its Job can never be created" };
    report
        .at(nodes, format!("`numNodes` is {count}, so {outcome}"))
        .help("Ask for 1 node or more")
        .warning_if(is_in_doubt || count == 0);
}
