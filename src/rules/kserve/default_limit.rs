use super::SERVICE;
use crate::document::Lookup;
use crate::kube::{Container, Phase, Quantity};
use crate::rules::{Context, Reporter};
use crate::workload::serving::kserve::{DEFAULT_AMOUNTS, components, has_default_amounts};

rule! {
    /// A custom container's request or limit clashes with the default that KServe adds.
    ///
    /// A stock install fills each missing request and limit with 1 CPU and 2Gi. A larger request with no limit is then above
    /// its limit, and no pod is made. The site can change the defaults, so this is a warning.
    ///
    /// ```yaml fails InferenceService
    /// transformer: {containers: [{name: tokenize, image: tokenize:1, resources: {requests: {cpu: 4}}}]}
    /// ```
    /// ```yaml passes InferenceService
    /// transformer: {containers: [{name: tokenize, image: tokenize:1, resources: {limits: {cpu: 4}}}]}
    /// ```
    id: "kserve/default-limit",
    severity: Warning,
    gate: Pods,
    follows: "KServe 0.20",
    checks: [Kinds(SERVICE, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    for container in components(&cx.object).filter_map(has_default_amounts) {
        let (stated, resources) = (Container::new(container, Phase::Regular), container.get("resources"));
        for (name, text) in DEFAULT_AMOUNTS {
            let default = Quantity::parse(text).unwrap_or_default();
            let (amount, side, missing) = match (stated.requests.get(name), stated.limits.get(name)) {
                (Some(request), None) if request.quantity > default => (request, "request is above", "limit"),
                (None, Some(limit)) if limit.quantity < default => (limit, "limit is below", "request"),
                _ => continue,
            };
            if !resources.get(&format!("{missing}s")).has(name) {
                report
                    .at(
                        amount.node,
                        format!(
                            "This {side} KServe's default {missing} of {text}, so on a stock install no pod is made"
                        ),
                    )
                    .help(format!("State a {missing} for `{name}` too"));
            }
        }
    }
}
