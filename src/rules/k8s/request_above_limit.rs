use super::{Server, resource_amount, resource_name};
use crate::diagnostic::words::quote;
use crate::kube::resource::{is_extended, is_huge_pages};
use crate::kube::{Amount, Container};
use crate::rules::{Context, Reporter};
use crate::workload::Group;

rule! {
    /// A container requests more of a resource than its limit.
    ///
    /// Mind the units: `1Gi` is more than `1000Mi`, and a CPU of `500` is 500 cores, not `500m`.
    ///
    /// ```yaml fails container
    /// resources: {requests: {memory: 1Gi}, limits: {memory: 1000Mi}}
    /// ```
    /// ```yaml passes container
    /// resources: {requests: {memory: 1Gi}, limits: {memory: 1Gi}}
    /// ```
    id: "k8s/request-above-limit",
    severity: Error,
    gate: ApiServer,
    follows: "kube-apiserver 1.34",
    checks: [Pod(check)],
}

fn check(group: &Group, cx: &Context, report: &mut Reporter) {
    let server = &mut Server::of_pod(cx, report);
    group.pod.containers.iter().for_each(|container| check_container(container, server));
}

pub(super) fn check_container(container: &Container, server: &mut Server) {
    for request in container.requests.iter().filter(|request| can_be_overcommitted(request.name)) {
        if let Some(limit) = container.limits.get(request.name)
            && request.quantity > limit.quantity
            && is_comparable(limit)
        {
            let (name, asked, most) = (quote(request.name), request.node.describe(), limit.node.describe());
            server
                .refuse(request.node, format_args!("the request of {asked} for {name} is above its limit of {most}"))
                .related(limit.node, "the limit")
                .help("Lower the request, or raise the limit");
        }
    }
}

pub(super) fn can_be_overcommitted(resource: &str) -> bool {
    !is_extended(resource) && !is_huge_pages(resource)
}

/// No other rule has refused its name or its amount.
pub(super) fn is_comparable(amount: Amount) -> bool {
    resource_name::is_valid(amount.name) && resource_amount::is_valid(amount.name, amount.quantity)
}
