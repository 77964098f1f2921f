use super::subject::{REFUSED, ROLE_JOBS};
use crate::diagnostic::words::quote;
use crate::document::{Lookup, Node};
use crate::rules::{Context, Reporter};
use crate::workload::kubeflow::Dialect;

rule! {
    /// A role lacks the container that its operator looks for.
    ///
    /// The operator finds the training container by name: `tensorflow`, `pytorch`, `xgboost`, `paddle`, `jax` or
    /// `mxnet`. It may stand anywhere in the list. An MPIJob takes any name.
    ///
    /// ```yaml fails PyTorchJob
    /// pytorchReplicaSpecs: {Worker: {template: {spec: {containers: {0: {name: trainer}}}}}}
    /// ```
    /// ```yaml passes PyTorchJob
    /// pytorchReplicaSpecs: {Worker: {template: {spec: {containers: {0: {name: pytorch}}}}}}
    /// ```
    id: "kubeflow/container",
    severity: Error,
    gate: Operator,
    follows: "Training Operator 1.9 and MPI Operator 0.8",
    checks: [Kinds(ROLE_JOBS, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let Some(dialect) = Dialect::of(&cx.object) else { return };
    for role in dialect.active_roles(&cx.object) {
        let Some(spec) = role.pod_spec() else {
            let (holder, field) = role.node.get("template").map_or((role.node, "template"), |found| (found, "spec"));
            report
                .at_field(holder, field, format!("{} has no containers, so {REFUSED}", quote(role.node.key())))
                .help("List them under `template.spec.containers`");
            continue;
        };
        let Some((wanted, name)) = dialect.container.and_then(|wanted| Some((wanted, misnamed(spec, wanted)?))) else {
            continue;
        };
        report
            .at(name, format!("{} has no container named `{wanted}`, so {REFUSED}", quote(role.node.key())))
            .help(format!("Give the training container the name `{wanted}`"))
            .replacement(format!("Name it `{wanted}`"), false, name, wanted.into());
    }
}

/// The name of the first container, if none is `wanted`. A container with no name is a fault of the pod.
pub(super) fn misnamed<'a>(pod_spec: Node<'a>, wanted: &str) -> Option<Node<'a>> {
    let mut names = pod_spec.get("containers").items().map(|container| container.get("name"));
    names.clone().all(|name| name.filled().is_some_and(|name| name != wanted)).then(|| names.next())??
}
