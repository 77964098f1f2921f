use super::subject::ROLE_JOBS;
use crate::diagnostic::words::quote;
use crate::document::Lookup;
use crate::rules::{Context, Reporter};
use crate::workload::kubeflow::Dialect;

rule! {
    /// A pod template's `restartPolicy` is replaced by that of its role.
    ///
    /// The operator always writes the role's policy into the pod, even when that is only the default.
    ///
    /// ```yaml fails TFJob
    /// tfReplicaSpecs: {Worker: {template: {spec: {restartPolicy: OnFailure}}}}
    /// ```
    /// ```yaml passes TFJob
    /// tfReplicaSpecs: {Worker: {restartPolicy: OnFailure}}
    /// ```
    id: "kubeflow/restart-overridden",
    severity: Warning,
    gate: Operator,
    follows: "Training Operator 1.9 and MPI Operator 0.8",
    checks: [Kinds(ROLE_JOBS, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let Some(dialect) = Dialect::of(&cx.object) else { return };
    for role in dialect.active_roles(&cx.object) {
        let (in_force, of_role) = (role.pod_restart_policy(), role.node.get("restartPolicy"));
        let differs = |own: &_| Lookup::filled(*own).is_some_and(|own| own != in_force && Some(own) != of_role.str());
        let Some(own) = role.pod_spec().get("restartPolicy").filter(differs) else { continue };
        let source = if of_role.is_some() { "the policy" } else { "the default" };
        let (name, unused) = (quote(role.node.key()), own.describe());
        let finding = report
            .at(own, format!("{unused} is replaced by {source} of {name}, so its pods get `{in_force}`"))
            .help("Set `restartPolicy` beside `replicas`, and not in the template");
        if let Some(of_role) = of_role {
            finding.related(of_role, "this one counts");
        }
    }
}
