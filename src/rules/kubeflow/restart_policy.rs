use super::subject::{REFUSED, ROLE_JOBS, one_of};
use crate::diagnostic::GateId;
use crate::document::Lookup;
use crate::kube::Kind;
use crate::rules::{Context, Reporter};
use crate::workload::kubeflow::Dialect;

rule! {
    /// A role's `restartPolicy` is not one that its operator knows.
    ///
    /// Training Operator takes `Never`, `OnFailure`, `Always` and `ExitCode`, and copies anything else into pods
    /// that are then refused. MPI Operator takes only the first two.
    ///
    /// ```yaml fails TFJob
    /// tfReplicaSpecs: {Worker: {restartPolicy: never}}
    /// ```
    /// ```yaml passes TFJob
    /// tfReplicaSpecs: {Worker: {restartPolicy: ExitCode}}
    /// ```
    id: "kubeflow/restart-policy",
    severity: Error,
    gate: Operator,
    follows: "Training Operator 1.9 and MPI Operator 0.8",
    checks: [Kinds(ROLE_JOBS, check), Kinds(&[Kind::ElasticTrainingJob], check_elastic)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let Some(dialect) = Dialect::of(&cx.object) else { return };
    let outcome = if dialect.is_mpi_operator { REFUSED } else { "its pods can never be created" };
    for role in dialect.active_roles(&cx.object) {
        let policy = role.node.get("restartPolicy").filter(|policy| policy.filled().is_some());
        if let Some(finding) = one_of(policy, dialect.restart_policies(), outcome, report)
            && !dialect.is_mpi_operator
        {
            finding.at_gate(GateId::Pods).warning_if(role.replicas().now == 0);
        }
    }
}

fn check_elastic(cx: &Context, report: &mut Reporter) {
    for role in cx.object.spec().get("etReplicaSpecs").entries() {
        let policy = role.get("restartPolicy").filter(|policy| policy.filled().is_some());
        let known = ["Never", "OnFailure", "Always", "ExitCode"];
        if let Some(finding) = one_of(policy, &known, "its pods may be refused", report) {
            finding.at_gate(GateId::Pods).warning();
        }
    }
}
