use super::job::Job;
use super::seen::Seen;
use super::server::{is_struct, name_of};
use super::{Server, all_containers};
use crate::document::{Lookup, Node};
use crate::rules::{Context, Reporter};
use crate::workload::Group;

rule! {
    /// A rule of a Job's `podFailurePolicy` is not valid.
    ///
    /// Each has an action, and either exit codes or pod conditions. Exit codes stand in rising order, and 0 is no failure.
    ///
    /// ```yaml fails Job
    /// podFailurePolicy: {rules: [{action: FailJob, onExitCodes: {operator: In, values: [42, 1]}}]}
    /// ```
    /// ```yaml passes Job
    /// podFailurePolicy: {rules: [{action: FailJob, onExitCodes: {operator: In, values: [1, 42]}}]}
    /// ```
    id: "k8s/invalid-failure-policy",
    severity: Error,
    gate: ApiServer,
    follows: "kube-apiserver 1.34",
    checks: [Pod(check)],
}

fn check(group: &Group, cx: &Context, report: &mut Reporter) {
    let Some(Job { spec, .. }) = Job::of(group, cx) else { return };
    let Some(policy) = spec.get("podFailurePolicy") else { return };
    let (server, containers) =
        (&mut Server::of_template("Jobs", cx, report), Seen::by("name", all_containers(&group.pod)));
    server.field(policy, "rules").no_more_items_than(20);
    for rule in policy.get("rules").items() {
        let mut action = server.field(rule, "action");
        action.required().one_of(&["FailJob", "FailIndex", "Ignore", "Count"]);
        if action.valid().str() == Some("FailIndex") && !spec.has("backoffLimitPerIndex") {
            action.fail(&"needs `backoffLimitPerIndex`", "Set `backoffLimitPerIndex` in the Job's `spec`");
        }
        match (rule.get("onExitCodes"), rule.get("onPodConditions").filter(|list| !list.items().is_empty())) {
            (Some(_), Some(_)) => server.field(rule, "onPodConditions").forbidden("beside `onExitCodes`"),
            (Some(codes), None) => check_exit_codes(codes, &containers, server),
            (None, Some(_)) => check_conditions(rule, server),
            (None, None) if is_struct(rule) => {
                let fault = format_args!("{} has no `onExitCodes` or `onPodConditions`", name_of(rule));
                server.refuse(rule, fault).help("Add one of them");
            }
            (None, None) => {}
        }
    }
}

fn check_exit_codes<'a>(codes: Node<'a>, containers: &Seen<'a>, server: &mut Server) {
    let operator = server.field(codes, "operator").required().one_of(&["In", "NotIn"]).valid().str();
    let mut container = server.field(codes, "containerName");
    if container.valid().str().is_some_and(|name| containers.get(name).is_none()) {
        container.fail(&"is no container of the pod", "Name one of its containers or init containers");
    }
    let mut previous = None;
    for code in server.field(codes, "values").required().no_more_items_than(255).valid().items() {
        let number = code.int().unwrap_or_default();
        match previous.replace(number) {
            _ if number == 0 && operator == Some("In") => server.value(code).fail(&"is not a failure", "Remove it"),
            Some(previous) if number == previous => server.value(code).fail(&"stands twice", "Remove it"),
            Some(previous) if number < previous => {
                return server
                    .value(code)
                    .fail(&format_args!("comes after {previous}"), "Sort the codes in rising order");
            }
            _ => {}
        }
    }
}

fn check_conditions(rule: Node, server: &mut Server) {
    for condition in server.field(rule, "onPodConditions").no_more_items_than(20).valid().items() {
        server.field(condition, "type").required().qualified_name();
        server.field(condition, "status").unless_empty().one_of(&["True", "False", "Unknown"]);
    }
}
