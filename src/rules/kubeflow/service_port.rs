use super::subject::{ROLE_JOBS, may_be_arenas};
use crate::document::Lookup;
use crate::rules::{Context, Reporter};
use crate::workload::kubeflow::Dialect;

rule! {
    /// A port of the training container spoils the Service that is made for its pod.
    ///
    /// The operator adds a port of its own, such as `pytorchjob-port`, unless one has that name, and copies all
    /// ports into a Service. A Service with several ports needs a name and a different number for each.
    ///
    /// ```yaml fails TFJob
    /// tfReplicaSpecs: {PS: {template: {spec: {containers: {0: {ports: [{containerPort: 2222}]}}}}}}
    /// ```
    /// ```yaml passes TFJob
    /// tfReplicaSpecs: {PS: {template: {spec: {containers: {0: {ports: [{containerPort: 2222, name: tfjob-port}]}}}}}}
    /// ```
    id: "kubeflow/service-port",
    severity: Warning,
    gate: Operator,
    follows: "Training Operator 1.9",
    checks: [Kinds(ROLE_JOBS, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let Some(dialect) = Dialect::of(&cx.object) else { return };
    if may_be_arenas(cx) {
        return;
    }
    let Some((own_name, own_number)) = dialect.port else { return };
    // A role with no pods gets no Service.
    for role in dialect.roles(&cx.object).filter(|role| role.replicas().now > 0) {
        let mut containers = role.pod_spec().get("containers").items();
        let ports = containers.find(|container| container.get("name").str() == dialect.container).get("ports").items();
        let is_added = !ports.clone().any(|port| port.get("name").str() == Some(own_name));
        for port in ports {
            let Some(number) = port.get("containerPort").int() else { continue };
            let (problem, help) = match port.get("name").filled() {
                _ if is_added && number == own_number => {
                    ("is also added under that name", format!("Name it `{own_name}`"))
                }
                None => ("has no name to tell it from that one", "Give the port a name".to_owned()),
                Some(_) => continue,
            };
            let message = format!("The pod's Service has `{own_name}`, and port {number} {problem}, so it is refused");
            report.at_field(port, "name", message).help(help);
        }
    }
}
