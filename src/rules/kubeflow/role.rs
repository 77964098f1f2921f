use super::subject::{REFUSED, ROLE_JOBS, may_be_arenas};
use crate::diagnostic::words::{closest, or_list, quote};
use crate::document::{Lookup, Node};
use crate::kube::Kind;
use crate::kube::name::Shape;
use crate::rules::{Context, Reporter};
use crate::workload::kubeflow::{Dialect, Role};

rule! {
    /// A job has a role that its kind does not know, or lacks one that it needs.
    ///
    /// Case matters, except in a TFJob and an MXJob. An XGBoostJob needs a `Master` and an MPIJob a `Launcher`.
    /// A TFJob may have a `Chief` or a `Master`, but not both.
    ///
    /// ```yaml fails MPIJob
    /// mpiReplicaSpecs: {Launcher: null}
    /// ```
    /// ```yaml passes MPIJob
    /// mpiReplicaSpecs: {Worker: null}
    /// ```
    id: "kubeflow/role",
    severity: Error,
    gate: Operator,
    follows: "Training Operator 1.9 and MPI Operator 0.8",
    checks: [Kinds(ROLE_JOBS, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let Some(dialect) = Dialect::of(&cx.object) else { return };
    let Some(map) = cx.object.spec().get(dialect.roles_key).filter(|map| map.is_map()) else { return };
    let required = match dialect.kind {
        Kind::XgBoostJob => Some("Master"),
        Kind::MpiJob => Some("Launcher"),
        _ => None,
    };
    let mut lacking = required.filter(|name| !map.has(name));
    let mut odd_roles = dialect.roles(&cx.object).filter(|role| !role.is_spelt_right()).peekable();
    if odd_roles.peek().is_some() {
        // A typo for a role that the job has already cannot be fixed by renaming.
        let free_names: Vec<_> = dialect.role_names.iter().copied().filter(|name| !map.has(name)).collect();
        for role in odd_roles {
            let meant = closest(role.node.key(), free_names.iter().copied());
            let is_the_required = lacking.take_if(|name| meant == Some(*name)).is_some();
            check_unknown(role, meant, is_the_required, dialect, cx, report);
        }
    }
    if let Some(name) = lacking {
        report
            .at_field(map, name, format!("The job has no role `{name}`, so {REFUSED}"))
            .help(format!("Add a `{name}` with `replicas: 1`"));
    } else if map.entries().all(Node::is_null) {
        report.at(map, "The job has no role, so it starts no pod").help("Add a `Worker`").warning();
    }
    if let (Kind::TfJob, Some(chief), Some(master)) = (dialect.kind, map.get("Chief"), map.get("Master")) {
        report
            .at_key(master, format!("The job has both a `Chief` and a `Master`, so {REFUSED}"))
            .help("Keep `Chief`; `Master` is the older name for it")
            .related(chief, "the chief");
    }
}

fn check_unknown(
    role: Role,
    meant: Option<&str>,
    is_the_required: bool,
    dialect: &Dialect,
    cx: &Context,
    report: &mut Reporter,
) {
    let key = role.node.key();
    let (outcome, is_in_doubt) = match dialect.kind {
        Kind::TfJob | Kind::MxJob if !role.name.is_empty() => return,
        Kind::TfJob | Kind::MxJob if Shape::DnsLabel.check(&key.to_ascii_lowercase()).is_err() => {
            ("its pods and Services, which are named after it, can never be created", false)
        }
        Kind::TfJob | Kind::MxJob => ("its pods get a task type that the framework does not know", true),
        _ if dialect.is_mpi_operator && !is_the_required => ("it gets no pods", true),
        // Arena's own operator fixes the case first.
        _ => (REFUSED, !role.name.is_empty() && may_be_arenas(cx)),
    };
    let help = match meant {
        Some(meant) => format!("Write `{meant}`"),
        None => format!("Use {}", or_list(dialect.role_names.iter().map(|name| quote(name)))),
    };
    let message = format!("{} has no role {}, so {outcome}", dialect.kind.name(), quote(key));
    let text = report.text;
    let finding = report.at_key(role.node, message).help(help).warning_if(is_in_doubt);
    if let Some(meant) = meant {
        finding.renaming(role.node, meant, text);
    }
}
