use crate::document::Lookup;
use crate::kube::Kind;
use crate::rules::{Context, Process, Reporter};

rule! {
    /// A PyTorchJob has several workers, and neither a `Master` nor an `elasticPolicy`.
    ///
    /// The operator then gives the pods no rank and no address to meet at, so each waits or trains on its own.
    ///
    /// ```yaml fails PyTorchJob
    /// pytorchReplicaSpecs: {Master: null}
    /// ```
    /// ```yaml passes PyTorchJob
    /// elasticPolicy: {minReplicas: 2, maxReplicas: 3}
    /// pytorchReplicaSpecs: {Master: null}
    /// ```
    id: "runtime/no-master",
    severity: Warning,
    gate: Start,
    follows: "Training Operator 1.9",
    checks: [Kinds(&[Kind::PyTorchJob], check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    cx.processes.iter().for_each(|process| check_process(process, cx, report));
}

fn check_process(process: &Process, cx: &Context, report: &mut Reporter) {
    if !process.is_main() || process.peers < 2 || cx.object.spec().has("elasticPolicy") {
        return;
    }
    let Some(roles) = cx.object.spec().get("pytorchReplicaSpecs").filter(|roles| roles.entries().len() == 1) else {
        return;
    };
    if process.group.role.eq_ignore_ascii_case("worker") && (!process.names_rendezvous() || expects_master(process)) {
        let message = format!(
            "The job has {} workers but no `Master`, so they get no ranks and never form a group",
            process.peers
        );
        report.at(roles, message).help("Make one of them a `Master`, or add an `elasticPolicy`");
    }
}

/// Its command reads an address that only the operator could have set.
fn expects_master(process: &Process) -> bool {
    let uses = || process.variable_uses().filter(|it| it.name == "MASTER_ADDR");
    uses().next().is_some() && !uses().any(|it| it.is_set()) && process.container.get("envFrom").is_none()
}
