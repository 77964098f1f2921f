use super::APP;
use crate::diagnostic::words::quote;
use crate::document::{Lookup, Node};
use crate::rules::{Context, Reporter};
use crate::workload::torchx::roles;

rule! {
    /// A TorchX AppDef has nothing to run, or asks for retries that Kubernetes cannot give.
    ///
    /// An app has at least one role, and each role an entrypoint and one replica or more. The retry policy `ROLE`
    /// has no counterpart in Volcano. A `min_replicas` above `num_replicas` is a warning.
    ///
    /// ```yaml fails
    /// {"name": "train", "roles": [{
    ///   "name": "worker", "image": "train:1", "entrypoint": "python", "num_replicas": 0,
    ///   "resource": {"cpu": 2, "gpu": 0, "memMB": 8000}}]}
    /// ```
    /// ```yaml passes
    /// {"name": "train", "roles": [{
    ///   "name": "worker", "image": "train:1", "entrypoint": "python", "num_replicas": 1,
    ///   "resource": {"cpu": 2, "gpu": 0, "memMB": 8000}}]}
    /// ```
    id: "torchx/incomplete",
    severity: Error,
    gate: Operator,
    follows: "TorchX 0.8's Kubernetes scheduler",
    checks: [Kinds(APP, check)],
    in_recipe: InRecipe::Blocks,
}

/// What TorchX puts in a field that was never set.
const MISSING: &str = "<MISSING>";
const REFUSED: &str = "so TorchX refuses the app";

fn check(cx: &Context, report: &mut Reporter) {
    if cx.object.root.get("roles").items().is_empty() {
        report.at_field(cx.object.root, "roles", format!("The app has no roles, {REFUSED}")).help("Add a role");
    }
    for role in roles(&cx.object) {
        if role.get("entrypoint").is_none_or(|program| matches!(program.str(), Some("" | MISSING))) {
            report
                .at_field(role, "entrypoint", "The role has no `entrypoint`, so it has nothing to run")
                .help("Set it to the program to start, such as `python`");
        }
        check_replicas(role, report);
        let is_unsupported = |policy: &Node| policy.str().is_some_and(|name| name.ends_with("ROLE"));
        if let Some(policy) = role.get("retry_policy").filter(is_unsupported)
            && role.get("max_retries").int() > Some(0)
        {
            report
                .at(policy, format!("The Kubernetes scheduler cannot retry by {}, {REFUSED}", quote(policy.text())))
                .help("Use `APPLICATION` or `REPLICA`");
        }
    }
}

fn check_replicas(role: Node, report: &mut Reporter) {
    let replicas = role.get("num_replicas").map_or(Some(1), Lookup::int);
    match (replicas, role.get("min_replicas").int()) {
        (Some(replicas @ ..=0), _) => {
            report
                .at_field(role, "num_replicas", format!("`num_replicas` is {replicas}, {REFUSED}"))
                .help("Write 1 or more");
        }
        (Some(replicas), Some(least)) if least > replicas => {
            let message =
                format!("`min_replicas` is {least} but `num_replicas` is {replicas}, so it starts with too few");
            report.at_field(role, "min_replicas", message).help(format!("Write {replicas} or less")).warning();
        }
        _ => {}
    }
}
