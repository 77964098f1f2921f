use super::Server;
use super::gates::Gate;
use crate::document::edit::Value;
use crate::document::{Lookup, Node};
use crate::kube::{Container, Phase};
use crate::rules::{Context, Reporter};
use crate::workload::{Group, Owner};

rule! {
    /// A restart policy is not one that the pod's owner, or the container, allows.
    ///
    /// A Job must say `Never` or `OnFailure`, since the default is `Always`. A Deployment, a StatefulSet and a
    /// DaemonSet allow only `Always`.
    ///
    /// ```yaml fails Job
    /// template: {spec: {restartPolicy: Always}}
    /// ```
    /// ```yaml passes Job
    /// template: {spec: {restartPolicy: OnFailure}}
    /// ```
    id: "k8s/restart-policy",
    severity: Error,
    gate: ApiServer,
    follows: "kube-apiserver 1.34",
    checks: [Pod(check)],
}

const POLICIES: [&str; 3] = ["Always", "OnFailure", "Never"];

fn check(group: &Group, cx: &Context, report: &mut Reporter) {
    let Some(spec) = group.pod.spec.filter(|spec| spec.is_map()) else { return };
    match group.owner {
        Owner::Job(job) => check_in_job(spec, job, &mut Server::of_template("Jobs", cx, report)),
        Owner::Nobody | Owner::Operator => {
            Server::of_pod(cx, report).field(spec, "restartPolicy").unless_empty().one_of(&POLICIES);
        }
        Owner::ReplicaSet | Owner::StatefulSet | Owner::DaemonSet => {
            let mut server = Server::of_owner(cx, report);
            let mut policy = server.field(spec, "restartPolicy");
            if matches!(policy.unless_empty().valid().str(), Some("OnFailure" | "Never")) {
                policy.fail(&"is only for pods that end", "Remove `restartPolicy`, or run the pod as a Job");
            }
            policy.one_of(&POLICIES[..1]);
        }
    }
    let server = &mut Server::of_pod(cx, report);
    group.pod.containers.iter().for_each(|container| check_container(container, server));
}

fn check_in_job(spec: Node, job: Node, server: &mut Server) {
    const HELP: &str = "Set `restartPolicy: Never`, or `OnFailure`";
    let written = spec.get("restartPolicy").filter(|policy| policy.str() != Some(""));
    if written.is_none() {
        let fault = "the pod has no `restartPolicy`, and a Job cannot have the default, `Always`";
        let edits = server.cx.edit(|editor| editor.set(spec, &["restartPolicy"], Value::String("Never")));
        server.refuse_field(spec, "restartPolicy", fault).help(HELP).fix("Set `restartPolicy: Never`", false, edits);
        return;
    }
    let mut policy = server.field(spec, "restartPolicy");
    match written.str() {
        Some("Always") => policy.fail(&"would never let a Job end", HELP),
        Some("OnFailure") if job.has("podFailurePolicy") => {
            policy.fail(&"clashes with `podFailurePolicy`", "Set `restartPolicy: Never`");
        }
        _ => drop(policy.one_of(&POLICIES[1..])),
    }
}

/// Where `ContainerRestartRules` exists and is off, the server drops these fields: see `k8s/dropped-field`.
fn check_container(container: &Container, server: &mut Server) {
    let (node, rules) = (container.node, container.get("restartPolicyRules"));
    if !node.has("restartPolicy") && rules.is_none() {
        return;
    }
    if server.has(Gate::RESTART_RULES) {
        // 1.34 looks at the rules of an init container only if it has a policy.
        if container.phase == Phase::Init && !node.has("restartPolicy") && server.cx.kubernetes().0 < 35 {
            return;
        }
        if let Some(rules) = rules.filter(|rules| container.phase == Phase::Sidecar && !rules.items().is_empty()) {
            let (fault, help) = ("a sidecar has `restartPolicyRules`", "Remove them");
            if server.refuse_unless(Gate::RESTART_ALL, rules, fault, help) {
                return;
            }
        }
        let mut policy = server.field(node, "restartPolicy");
        if rules.items().is_empty() { &mut policy } else { policy.required() }.one_of(&POLICIES);
        server.field(node, "restartPolicyRules").no_more_items_than(20);
        rules.items().for_each(|rule| check_rule(rule, server));
    } else if !Gate::RESTART_RULES.exists(server.cx) {
        match container.phase {
            Phase::Regular => server.field(node, "restartPolicy").forbidden("outside init containers"),
            _ => drop(server.field(node, "restartPolicy").one_of(&POLICIES[..1])),
        }
    }
}

fn check_rule(rule: Node, server: &mut Server) {
    let action = server.field(rule, "action").required().one_of(&["Restart", "RestartAllContainers"]).valid();
    if let Some(action) = action.filter(|action| action.text() == "RestartAllContainers") {
        server.refuse_unless(Gate::RESTART_ALL, action, "`action` is `RestartAllContainers`", "Use `Restart`");
    }
    let codes = server.field(rule, "exitCodes").required().valid();
    server.field(codes, "operator").required().one_of(&["In", "NotIn"]);
    server.field(codes, "values").no_more_items_than(255);
}
