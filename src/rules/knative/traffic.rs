use super::{REFUSED, SERVICE};
use crate::document::Lookup;
use crate::kube::name::Shape;
use crate::rules::demands::{no_repeats, set_field};
use crate::rules::k8s::server::Server;
use crate::rules::{Context, Reporter};

rule! {
    /// A Knative Service's `traffic` is not valid.
    ///
    /// The shares add up to 100, and each tag is a DNS label of its own. A target is a named revision or the latest, not both.
    ///
    /// ```yaml fails Service
    /// traffic: [{latestRevision: true, percent: 90}]
    /// ```
    /// ```yaml passes Service
    /// traffic: [{latestRevision: true, percent: 90}, {revisionName: embed-v1, percent: 10}]
    /// ```
    id: "knative/traffic",
    severity: Error,
    gate: Operator,
    follows: "Knative Serving 1.23",
    checks: [Kinds(SERVICE, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let Some(list) = set_field(cx.object.spec(), "traffic").filter(|list| list.is_list()) else { return };
    let (server, mut total) = (&mut Server::of_operator(REFUSED, cx, report), Some(0));
    for target in list.items() {
        let percent =
            if target.has("percent") { server.field(target, "percent").within(0..=100).valid().int() } else { Some(0) };
        total = total.zip(percent).map(|(total, percent)| total + percent);
        server.field(target, "tag").unless_empty().shaped(Shape::Dns1035Label);
        server.field(target, "configurationName").unless_empty().forbidden("in a Service");
        let is_pinned = set_field(target, "revisionName").is_some();
        if target.get("latestRevision").bool() == Some(is_pinned) {
            let fault = if is_pinned { "clashes with `revisionName`" } else { "needs a `revisionName`" };
            server.field(target, "latestRevision").fail(&fault, "Remove `latestRevision`");
        }
    }
    no_repeats(server, "The tag", &mut list.items().filter_map(|target| target.get("tag")));
    if let Some(total) = total.filter(|&total| total != 100) {
        server.refuse(list, format_args!("The shares of `traffic` add up to {total}")).help("Make them add up to 100");
    }
}
