use super::Server;
use super::request_above_limit::{can_be_overcommitted, is_comparable};
use super::seen::Seen;
use crate::diagnostic::words::quote;
use crate::document::Lookup;
use crate::document::edit::Value;
use crate::kube::Container;
use crate::rules::{Context, Reporter};
use crate::workload::Group;

rule! {
    /// A container requests a device or huge pages without an equal limit.
    ///
    /// These cannot be overcommitted. A limit alone is enough, since the request is copied from it.
    ///
    /// ```yaml fails container
    /// resources: {requests: {nvidia.com/gpu: 1}}
    /// ```
    /// ```yaml passes container
    /// resources: {limits: {nvidia.com/gpu: 1}}
    /// ```
    id: "k8s/device-without-limit",
    severity: Error,
    gate: ApiServer,
    follows: "kube-apiserver 1.34",
    checks: [Pod(check)],
}

fn check(group: &Group, cx: &Context, report: &mut Reporter) {
    let server = &mut Server::of_pod(cx, report);
    for container in &group.pod.containers {
        // An unknown base may add a limit, but does not change one that is stated. An unread patch may, and it also
        // makes the group conditional.
        let has_limits = || {
            container.requests.iter().all(|it| can_be_overcommitted(it.name) || container.limits.get(it.name).is_some())
        };
        if !group.is_partial || (has_limits() && !group.is_conditional) {
            check_container(container, server);
        }
    }
}

pub(super) fn check_container(container: &Container, server: &mut Server) {
    // Unlike `container.limits`, this has the limits that are not quantities, which the schema reports.
    let mut written_limits = None;
    for request in container.requests.iter().filter(|request| !can_be_overcommitted(request.name)) {
        let limit = container.limits.get(request.name);
        if limit.is_some_and(|limit| limit.quantity == request.quantity || !is_comparable(limit))
            || !is_comparable(request)
        {
            continue;
        }
        let (name, asked) = (quote(request.name), request.node.describe());
        let read_limits = || Seen::entries_of(container.get("resources").get("limits"));
        if let Some(limit) = limit {
            let most = limit.node.describe();
            server
                .refuse(
                    request.node,
                    format_args!("the request of {asked} for {name} differs from its limit of {most}"),
                )
                .related(limit.node, "the limit")
                .help("Make them equal, or state only the limit");
        } else if written_limits.get_or_insert_with(read_limits).get(request.name).is_none() {
            let amount = request.node.int().map_or(Value::String(request.node.text()), Value::Int);
            let edits =
                server.cx.edit(|editor| editor.set(container.node, &["resources", "limits", request.name], amount));
            server
                .refuse(request.node, format_args!("the request of {asked} for {name} has no limit"))
                .help(format!("Put {name} under `limits`, with the same amount"))
                .fix("Set the limit to the request", true, edits);
        }
    }
}
