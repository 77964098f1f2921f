use super::request_above_limit::can_be_overcommitted;
use super::seen::Seen;
use super::{Server, resource_name};
use crate::diagnostic::words::quote;
use crate::document::{Lookup, Node};
use crate::kube::{Amount, Amounts, Kind, Quantity};
use crate::rules::{Context, Reporter};

rule! {
    /// A LimitRange has bounds and defaults that are out of order.
    ///
    /// For each resource, `min`, `defaultRequest`, `default` and `max` must not fall. Only containers have defaults.
    ///
    /// ```yaml fails
    /// apiVersion: v1
    /// kind: LimitRange
    /// metadata: {name: bounds}
    /// spec: {limits: [{type: Container, default: {cpu: 16}, max: {cpu: 8}}]}
    /// ```
    /// ```yaml passes
    /// apiVersion: v1
    /// kind: LimitRange
    /// metadata: {name: bounds}
    /// spec: {limits: [{type: Container, default: {cpu: 2}, max: {cpu: 8}}]}
    /// ```
    id: "k8s/invalid-limit-range",
    severity: Error,
    gate: ApiServer,
    follows: "kube-apiserver 1.34",
    checks: [Kinds(&[Kind::LimitRange], check)],
}

const RISING: [&str; 4] = ["min", "defaultRequest", "default", "max"];
const RATIO: &str = "maxLimitRequestRatio";

fn check(cx: &Context, report: &mut Reporter) {
    let (server, mut types) = (&mut Server::of_object(cx, report), Seen::default());
    for limit in cx.object.spec().get("limits").items() {
        let mut kind = server.field(limit, "type");
        if kind.required().qualified_name().valid().str().is_some_and(|kind| !kind.contains('/')) {
            kind.one_of(&["Container", "Pod", "PersistentVolumeClaim"]);
        }
        let kind = kind.valid();
        if let Some((again, first)) = types.repeat(kind) {
            server.refuse_repeat(again, first, "the type");
        }
        check_for_type(limit, kind.str().unwrap_or_default(), server);
        check_order(limit, kind.str() == Some("Container"), server);
    }
}

fn check_for_type(limit: Node, kind: &str, server: &mut Server) {
    if kind == "PersistentVolumeClaim" && !limit.get("min").has("storage") && !limit.get("max").has("storage") {
        server.refuse(limit, "the limit on claims bounds no `storage`").help("Set `min.storage` or `max.storage`");
    }
    for list in limit.entries().filter(|list| !list.entries().is_empty()) {
        if kind == "Pod" && list.key().starts_with("default") {
            server.value(list).forbidden("with `type: Pod`");
        } else if matches!(kind, "Pod" | "Container") {
            resource_name::check_names(list, server);
        }
    }
}

fn check_order(limit: Node, has_defaults: bool, server: &mut Server) {
    let lists = RISING.map(|key| Amounts::new(limit.get(key)));
    for (step, list) in lists.iter().enumerate() {
        for amount in list.iter() {
            let next =
                lists.iter().zip(RISING).skip(step + 1).find_map(|(list, key)| list.get(amount.name).zip(Some(key)));
            let Some((next, next_key)) = next else { continue };
            let must_be_equal = !can_be_overcommitted(amount.name)
                && (RISING[step] == "defaultRequest" && (next_key == "default" || has_defaults));
            if amount.quantity > next.quantity || (must_be_equal && amount.quantity != next.quantity) {
                let relation = if amount.quantity > next.quantity { "is above" } else { "must equal" };
                refuse_against(amount, RISING[step], relation, (next, next_key), server);
            }
        }
    }
    let [least, .., most] = &lists;
    for ratio in Amounts::new(limit.get(RATIO)).iter() {
        let bounds = least.get(ratio.name).zip(most.get(ratio.name)).filter(|(least, _)| least.quantity.is_positive());
        let thousandths = |amount: Amount| amount.quantity.ceil_millis();
        if ratio.quantity < Quantity::units(1) {
            server.value(ratio.node).fail(&"as a ratio is below 1", "Use 1 or more");
        } else if bounds.is_some_and(|(least, most)| {
            least.quantity <= most.quantity
                && thousandths(ratio).saturating_mul(thousandths(least)) > thousandths(most).saturating_mul(1000)
        }) {
            server.value(ratio.node).fail(&"as a ratio is above that of `max` to `min`", "Lower the ratio");
        }
    }
}

fn refuse_against(amount: Amount, key: &str, relation: &str, (other, other_key): (Amount, &str), server: &mut Server) {
    let (name, own, others) = (quote(amount.name), amount.node.describe(), other.node.describe());
    server
        .refuse(amount.node, format_args!("For {name}, the `{key}` of {own} {relation} the `{other_key}` of {others}"))
        .related(other.node, format!("the `{other_key}`"))
        .help("Change one of them");
}
