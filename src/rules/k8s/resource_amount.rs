use super::Server;
use super::resource_name::{self, page_size};
use crate::diagnostic::words::quote;
use crate::document::Node;
use crate::kube::resource::{CPU, MEMORY, is_extended};
use crate::kube::{Amounts, Quantity};
use crate::rules::{Context, Reporter};
use crate::workload::Group;

rule! {
    /// An amount is negative, a fraction of a device, or not a whole number of huge pages.
    ///
    /// Kubernetes hands out GPUs and other devices whole. To share one, the cluster must offer it in slices, which
    /// are counted whole too. A container with huge pages must also state `cpu` or `memory`.
    ///
    /// ```yaml fails container
    /// resources: {limits: {nvidia.com/gpu: "0.5"}}
    /// ```
    /// ```yaml passes container
    /// resources: {limits: {nvidia.com/gpu: 1}}
    /// ```
    id: "k8s/resource-amount",
    severity: Error,
    gate: ApiServer,
    follows: "kube-apiserver 1.34",
    checks: [Pod(check)],
}

fn check(group: &Group, cx: &Context, report: &mut Reporter) {
    let (pod, server) = (&group.pod, &mut Server::of_pod(cx, report));
    for container in &pod.containers {
        check_amounts(&container.requests, &container.limits, server);
        check_pages_have_company(&container.requests, &container.limits, server);
    }
    if let Some(overhead) = pod.get("overhead") {
        let (none, overhead) = (Amounts::default(), Amounts::new(Some(overhead)));
        check_amounts(&none, &overhead, server);
        check_pages_have_company(&none, &overhead, server);
    }
}

pub(super) fn check_amounts(requests: &Amounts, limits: &Amounts, server: &mut Server) {
    let stated = || limits.iter().chain(requests.iter());
    for amount in
        stated().filter(|amount| !is_valid(amount.name, amount.quantity) && resource_name::is_valid(amount.name))
    {
        refuse(amount.name, amount.quantity, amount.node, server);
    }
}

pub(super) fn check_pages_have_company(requests: &Amounts, limits: &Amounts, server: &mut Server) {
    let stated = || limits.iter().chain(requests.iter());
    if let Some(pages) = stated().find(|amount| page_size(amount.name).is_some())
        && !stated().any(|amount| matches!(amount.name, CPU | MEMORY))
    {
        let fault = format_args!("`{}` stands without `cpu` or `memory`", pages.name);
        server.refuse_key(pages.node, fault).help("State `memory` beside it");
    }
}

/// Other rules do not compare an amount that is refused.
pub(super) fn is_valid(name: &str, amount: Quantity) -> bool {
    let fills_pages = |size: Quantity| amount.ceil() % size.ceil() == 0;
    !amount.is_negative() && (amount.is_whole() || !is_extended(name)) && page_size(name).is_none_or(fills_pages)
}

fn refuse(name: &str, amount: Quantity, node: Node, server: &mut Server) {
    let (resource, written) = (quote(name), node.describe());
    if amount.is_negative() {
        server.refuse(node, format_args!("{resource} is {written}, which is negative")).help("Use 0 or more");
    } else if let Some(size) = page_size(name) {
        server
            .refuse(node, format_args!("{resource} is {written}, which is not a whole number of pages"))
            .help(format!("Use a multiple of {}", size.canonical(true)));
    } else {
        let whole = amount.ceil();
        server
            .refuse(node, format_args!("{resource} is {written}, but a device cannot be split"))
            .help(format!("Ask for {whole}, or for a whole number of slices if the cluster shares its devices"));
    }
}
