use super::{QUEUE, REFUSED, since};
use crate::document::Lookup;
use crate::kube::resource::{PODS, is_extended, show};
use crate::kube::{Amount, Amounts};
use crate::rules::{Context, Reporter};

rule! {
    /// A Volcano Queue's shares are out of order.
    ///
    /// For each resource, `guarantee` may not exceed `deserved`, which must then be set, and `deserved` may not
    /// exceed `capability`. No amount is negative, and devices are whole.
    ///
    /// ```yaml fails
    /// apiVersion: scheduling.volcano.sh/v1beta1
    /// kind: Queue
    /// metadata: {name: research}
    /// spec: {deserved: {cpu: 64}, capability: {cpu: 32}}
    /// ```
    /// ```yaml passes
    /// apiVersion: scheduling.volcano.sh/v1beta1
    /// kind: Queue
    /// metadata: {name: research}
    /// spec: {deserved: {cpu: 32}, capability: {cpu: 64}}
    /// ```
    id: "volcano/queue-resources",
    severity: Error,
    gate: Operator,
    follows: "Volcano 1.15",
    checks: [Kinds(QUEUE, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let share = |keys: &[&str]| Amounts::new(cx.object.spec().at(keys));
    let (guarantee, deserved, capability) =
        (share(&["guarantee", "resource"]), share(&["deserved"]), share(&["capability"]));
    let earlier = report.findings.len();
    for Amount { name, quantity, node } in guarantee.iter().chain(deserved.iter()).chain(capability.iter()) {
        let is_counted = is_extended(name) || name == PODS;
        if quantity.is_negative() || (is_counted && !quantity.is_whole()) {
            let wanted = if is_counted { "a whole number from 0" } else { "0 or more" };
            report
                .at(node, format!("The queue has {quantity} {name:.100}, so {REFUSED}"))
                .help(format!("Use {wanted}"));
        }
    }
    if report.findings.len() > earlier {
        return;
    }
    let clash = |Amount { name, quantity, node }: Amount,
                 lower: &str,
                 upper: &str,
                 bound: Option<Amount>,
                 report: &mut Reporter| {
        let bound = bound.map_or("is not set".to_owned(), |bound| format!("is {}", show(name, bound.quantity)));
        report
            .at(
                node,
                format!("`{lower}` has {} {name:.100}, but `{upper}` {bound}, so {REFUSED}", show(name, quantity)),
            )
            .help(format!("Set `{upper}` to at least as much as `{lower}`"));
    };
    for amount in guarantee.iter().filter(|g| deserved.get(g.name).is_none_or(|d| d.quantity < g.quantity)) {
        since(15).check(cx, report, |report| clash(amount, "guarantee", "deserved", deserved.get(amount.name), report));
    }
    for amount in deserved.iter().filter(|d| capability.get(d.name).is_some_and(|c| c.quantity < d.quantity)) {
        since(13)
            .check(cx, report, |report| clash(amount, "deserved", "capability", capability.get(amount.name), report));
    }
}
