use crate::document::{Lookup, Node};
use crate::kube::resource::{EPHEMERAL_STORAGE, MEMORY};
use crate::kube::{Container, Quantity};
use crate::rules::{Context, Reporter};
use crate::workload::Group;

rule! {
    /// An amount of memory or storage is not a whole number of bytes.
    ///
    /// The API server accepts it with a warning. `1.1Gi` does no harm, but `m` means thousandths: `512m` is half a byte.
    ///
    /// ```yaml fails container
    /// resources: {requests: {memory: 512m}}
    /// ```
    /// ```yaml passes container
    /// resources: {requests: {memory: 512Mi}}
    /// ```
    id: "k8s/fractional-bytes",
    severity: Warning,
    gate: Start,
    follows: "kube-apiserver 1.34",
    checks: [Pod(check)],
}

fn check(group: &Group, cx: &Context, report: &mut Reporter) {
    // Under a limit of less than a mebibyte the container does not run, which `runtime/tiny-memory` reports.
    let runs = |container: &Container, resource| {
        container.limits.get(resource).is_none_or(|limit| limit.quantity >= Quantity::mebibytes(1))
    };
    let of_containers = group.pod.containers.iter().flat_map(|container| {
        container
            .requests
            .iter()
            .chain(container.limits.iter())
            .filter(move |amount| !amount.quantity.is_whole() && runs(container, amount.name))
            .map(|amount| amount.node)
    });
    let of_pod = of_containers.chain(group.pod.get("overhead").entries());
    let claims = super::claim::templates(group);
    let of_claims = claims.flat_map(|claim| claim.at(&["spec", "resources"]).entries()).flat_map(Lookup::entries);
    for amount in
        of_pod.chain(of_claims).filter(|amount| matches!(amount.key(), MEMORY | EPHEMERAL_STORAGE | "storage"))
    {
        if let Some(bytes) =
            Quantity::from_node(amount).filter(|bytes| bytes.is_positive() && !bytes.rounded_to_millis().is_whole())
        {
            warn(amount, bytes, cx, report);
        }
    }
}

fn warn(amount: Node, bytes: Quantity, cx: &Context, report: &mut Reporter) {
    let (resource, written) = (amount.key(), amount.describe());
    let meant = match amount.text().trim().strip_suffix('m') {
        Some(number) if bytes < Quantity::mebibytes(1) => format!("{number}Mi"),
        // So the API server itself prints an amount such as `1.1Gi`, and nobody wrote it.
        Some(_) => return,
        None => format!("{}Mi", (bytes.ceil() + (1 << 20) - 1) >> 20),
    };
    report
        .at(amount, format!("{written} of `{resource}` is {bytes} bytes, so the API server warns of the fraction"))
        .help(format!("Write `{meant}`"))
        .fix(format!("Write `{meant}`"), false, super::rewrite(amount, &meant, cx));
}
