use super::{REFUSED, SERVICE};
use crate::document::{Lookup, Node};
use crate::rules::demands::in_order;
use crate::rules::k8s::server::Server;
use crate::rules::{Context, Reporter};
use crate::workload::serving::kserve::{Mode, components};

rule! {
    /// An InferenceService's replicas, autoscaler or logger are not valid.
    ///
    /// Knative's own autoscaler follows `concurrency` or `rps`, an HPA `cpu` or `memory`, and KEDA takes no `scaleMetric`.
    /// `deploymentStrategy` needs the mode `Standard`. Where the site chooses the mode, what depends on it is a warning.
    ///
    /// ```yaml fails InferenceService
    /// predictor: {minReplicas: 4, maxReplicas: 2}
    /// ```
    /// ```yaml passes InferenceService
    /// predictor: {minReplicas: 0, maxReplicas: 2}
    /// ```
    id: "kserve/scaling",
    severity: Error,
    gate: Operator,
    follows: "KServe 0.20",
    checks: [Kinds(SERVICE, check)],
}

const HPA_METRICS: [&str; 2] = ["cpu", "memory"];

fn check(cx: &Context, report: &mut Reporter) {
    let server = &mut Server::of_operator(REFUSED, cx, report);
    let annotations = cx.object.metadata().get("annotations");
    let class = server
        .field(annotations, "serving.kserve.io/autoscalerClass")
        .one_of(&["hpa", "keda", "external", "none"])
        .valid();
    let has_knative_hpa = annotations.get("autoscaling.knative.dev/class").str() == Some("hpa.autoscaling.knative.dev");
    for component in components(&cx.object) {
        let [least, most, _] = ["minReplicas", "maxReplicas", "containerConcurrency"]
            .map(|key| server.field(component, key).not_negative().valid());
        in_order(server, least, most.filter(|most| most.int() != Some(0)));
        server.field(component.get("logger"), "mode").required();
        match (Mode::of(&cx.object), class.str()) {
            (Mode::Standard, Some("hpa")) => check_hpa(component, server),
            (Mode::Standard, Some("keda")) => server.field(component, "scaleMetric").forbidden("with KEDA"),
            (Mode::Standard, _) => {}
            (Mode::Unstated, _) if has_knative_hpa => {}
            _ if has_knative_hpa => check_hpa(component, server),
            (mode, _) => check_knative(component, mode, server),
        }
    }
}

fn check_hpa(component: Node, server: &mut Server) {
    server.field(component, "scaleMetric").one_of(&HPA_METRICS);
    server.field(component, "scaleTarget").within(1..=100);
}

fn check_knative(component: Node, mode: Mode, server: &mut Server) {
    let metric = component.get("scaleMetric").filter(|metric| HPA_METRICS.contains(&metric.text()));
    let faults = [
        (component.get("deploymentStrategy"), "`deploymentStrategy` is only for the mode `Standard`"),
        (metric, "Knative's own autoscaler cannot follow CPU or memory"),
    ];
    for (node, fault) in faults {
        let Some(node) = node else { continue };
        let finding = server.refuse(node, fault);
        finding.help("Set the annotation `serving.kserve.io/deploymentMode: Standard`, or remove this");
        if mode == Mode::Unstated {
            finding.doubt("unless the site's default mode is `Standard`");
        }
    }
    if component.get("scaleMetric").str() == Some("rps") {
        server.field(component, "scaleTarget").within(1..=i64::MAX);
    }
}
