use super::Server;
use super::gates::Gate;
use crate::document::{Lookup, Node};
use crate::kube::name::Shape;
use crate::rules::{Context, Reporter};
use crate::workload::Group;

rule! {
    /// A toleration's key, operator, value and effect do not go together.
    ///
    /// `Exists` takes no value, and is the only operator that needs no key. `tolerationSeconds` is for `NoExecute`.
    ///
    /// ```yaml fails pod
    /// tolerations: [{key: nvidia.com/gpu, operator: Exists, value: present}]
    /// ```
    /// ```yaml passes pod
    /// tolerations: [{key: nvidia.com/gpu, operator: Exists}]
    /// ```
    id: "k8s/invalid-toleration",
    severity: Error,
    gate: ApiServer,
    follows: "kube-apiserver 1.34",
    checks: [Pod(check)],
}

pub(super) const EFFECTS: [&str; 3] = ["NoSchedule", "PreferNoSchedule", "NoExecute"];

fn check(group: &Group, cx: &Context, report: &mut Reporter) {
    let server = &mut Server::of_pod(cx, report);
    for toleration in group.pod.get("tolerations").items() {
        server.field(toleration, "key").unless_empty().qualified_name();
        check_operator(toleration, server);
        let has_effect = toleration.get("effect").filled().is_some();
        let effect = server.field(toleration, "effect").unless_empty().one_of(&EFFECTS).valid().str();
        if !has_effect || effect.is_some_and(|effect| effect != "NoExecute") {
            server.field(toleration, "tolerationSeconds").forbidden("without `effect: NoExecute`");
        }
    }
}

fn check_operator(toleration: Node, server: &mut Server) {
    let operator = toleration.get("operator");
    match operator.filled().unwrap_or("Equal") {
        "Exists" => server.field(toleration, "value").unless_empty().forbidden("with `operator: Exists`"),
        "Equal" | "Gt" | "Lt" if toleration.get("key").is_none_or(|key| key.str() == Some("")) => {
            server
                .refuse_field(toleration, "operator", "the toleration has no key, and its operator is not `Exists`")
                .help("Name the taint's `key`, or set `operator: Exists` to tolerate every taint");
        }
        "Equal" => drop(server.field(toleration, "value").unless_empty().shaped(Shape::LabelWord)),
        "Gt" | "Lt"
            if let Some(operator) = operator
                && Gate::NUMERIC_TOLERATIONS.exists(server.cx) =>
        {
            let fault = "the toleration compares numbers";
            if !server.refuse_unless(Gate::NUMERIC_TOLERATIONS, operator, fault, "Use `Equal` or `Exists`") {
                let not_whole = |value: &str| {
                    let is_plain = value.parse::<i64>().is_ok_and(|number| number.to_string() == value);
                    (!is_plain).then_some("is not a plain whole number")
                };
                server.field(toleration, "value").required().passes(not_whole, "Write a number such as \"90\"");
            }
        }
        _ => drop(server.field(toleration, "operator").one_of(&["Equal", "Exists"])),
    }
}
