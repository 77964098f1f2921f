use super::{REFUSED, SERVICE};
use crate::document::Lookup;
use crate::rules::demands::no_repeats;
use crate::rules::k8s::server::Server;
use crate::rules::{Context, Reporter};
use crate::workload::serving::kserve::Mode;

rule! {
    /// An InferenceService's `canary` is not valid.
    ///
    /// Canaries need the mode `Standard`. Each predictor has a name of its own and a fixed size on one node, and together they
    /// take at most all the traffic.
    ///
    /// ```yaml fails InferenceService
    /// canary: [{trafficPercent: 10, predictor: {model: {modelFormat: {name: huggingface}}}}]
    /// ```
    /// ```yaml passes InferenceService
    /// canary: [{trafficPercent: 10, predictor: {name: next, model: {modelFormat: {name: huggingface}}}}]
    /// ```
    id: "kserve/canary",
    severity: Error,
    gate: Operator,
    follows: "KServe 0.20",
    checks: [Kinds(SERVICE, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let spec = cx.object.spec();
    let Some(list) = spec.get("canary").filter(|list| !list.items().is_empty()) else { return };
    let (server, mode) = (&mut Server::of_operator(REFUSED, cx, report), Mode::of(&cx.object));
    if mode != Mode::Standard {
        server
            .refuse_key(list, "`canary` is only for the mode `Standard`")
            .help("Set the annotation `serving.kserve.io/deploymentMode: Standard`")
            .warning_if(mode == Mode::Unstated);
    }
    let predictors = list.items().filter_map(|canary| canary.get("predictor"));
    for predictor in predictors.clone() {
        server.field(predictor, "name").required();
        for key in ["workerSpec", "scaleTarget", "scaleMetric", "autoScaling"] {
            server.field(predictor, key).forbidden("in a canary");
        }
        let stable = spec.at(&["predictor", "minReplicas"]).int().unwrap_or(1);
        if predictor.get("minReplicas").int() > Some(stable) {
            let fault = format!("is above the stable predictor's minimum of {stable}");
            server.field(predictor, "minReplicas").fail(&fault, "Lower it, or raise that of `spec.predictor`");
        }
        if predictor.get("maxReplicas").int() > Some(0) {
            server.field(predictor, "maxReplicas").forbidden("in a canary");
        }
    }
    let mut names = spec.get("predictor").into_iter().chain(predictors).filter_map(|it| it.get("name"));
    no_repeats(server, "The predictor's name", &mut names);
    let mut percents = list.items().filter_map(|canary| canary.get("trafficPercent"));
    let total: i64 = percents.clone().filter_map(|it| it.int()).filter(|it| (0..=100).contains(it)).sum();
    if let Some(last) = percents.next_back().filter(|_| total > 100) {
        server.refuse(last, format_args!("The canaries take {total}% of the traffic")).help("Give them 100% at most");
    }
}
