use crate::document::{Lookup, Node};
use crate::kube::Quantity;
use crate::kube::resource::{EPHEMERAL_STORAGE, MEMORY};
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
    follows: "kube-apiserver 1.34",
    checks: [Pod(check)],
}

fn check(group: &Group, cx: &Context, report: &mut Reporter) {
    // A memory limit of less than a mebibyte stops the container, which `runtime/tiny-memory` reports.
    let is_fatal = |list: Node, amount: Node| {
        let is_tiny = || Quantity::from_node(amount).is_some_and(|bytes| bytes < Quantity::mebibytes(1));
        list.key() == "limits" && amount.key() == MEMORY && is_tiny()
    };
    let of_pod = super::resource_lists(&group.pod)
        .flat_map(|list| list.entries().filter(move |&amount| !is_fatal(list, amount)));
    let claims = super::claim::templates(group, cx);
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
        _ => format!("{}Mi", (bytes.ceil() + (1 << 20) - 1) >> 20),
    };
    report
        .at(amount, format!("{written} of `{resource}` is {bytes} bytes, so the API server warns of the fraction"))
        .help(format!("Write `{meant}`"))
        .fix(format!("Write `{meant}`"), false, super::rewrite(amount, &meant, cx));
}
