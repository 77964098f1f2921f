use super::STORM_SERVICE;
use crate::document::Lookup;
use crate::rules::{Context, Reporter};
use crate::workload::serving::aibrix::roles;

rule! {
    /// A StormService, or one of its roles, leaves out `replicas`.
    ///
    /// Unlike in a Deployment, the default is 0. Write 0 if an autoscaler is to start the pods.
    ///
    /// ```yaml fails StormService
    /// replicas: null
    /// ```
    /// ```yaml passes StormService
    /// replicas: 0
    /// ```
    id: "aibrix/no-replicas",
    severity: Warning,
    gate: Pods,
    follows: "AIBrix 0.7",
    checks: [Kinds(STORM_SERVICE, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    for holder in cx.object.spec().into_iter().chain(roles(&cx.object)).filter(|it| it.is_map() && !it.has("replicas"))
    {
        report
            .at_field(holder, "replicas", "There is no `replicas`, and the default is 0, so no pod is started")
            .help("Set `replicas`");
    }
}
