use super::{REFUSED, SERVICE};
use crate::document::Lookup;
use crate::rules::demands::in_order;
use crate::rules::k8s::server::Server;
use crate::rules::{Context, Reporter};
use crate::workload::serving::knative::{AUTOSCALING, scale_bounds};

rule! {
    /// A Knative Service's scale, concurrency or timeout is not valid.
    ///
    /// The autoscaler's annotations belong on the template. `max-scale` is 0, for no limit, or at least `min-scale`. A timeout
    /// over 600 seconds or a concurrency over 1000 is a warning, as the site can allow more.
    ///
    /// ```yaml fails Service
    /// template: {metadata: {annotations: {autoscaling.knative.dev/min-scale: "8"}}}
    /// ```
    /// ```yaml passes Service
    /// template: {metadata: {annotations: {autoscaling.knative.dev/min-scale: "1"}}}
    /// ```
    id: "knative/scaling",
    severity: Error,
    gate: Operator,
    follows: "Knative Serving 1.23",
    checks: [Kinds(SERVICE, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let server = &mut Server::of_operator(REFUSED, cx, report);
    for entry in cx.object.metadata().get("annotations").entries().filter(|it| it.key().starts_with(AUTOSCALING)) {
        server
            .refuse_key(entry, "This annotation of the autoscaler stands on the Service")
            .help("Move it to `spec.template.metadata.annotations`");
    }
    let fault = |text: &str| text.parse::<i32>().ok().is_none_or(|number| number < 0).then_some("is no count");
    let [least, most] =
        scale_bounds(&cx.object).map(|bound| server.value(bound?).passes(fault, "Use a whole number").valid());
    in_order(server, least, most.filter(|most| most.text().parse() != Ok(0)));

    let pod = cx.object.spec().at(&["template", "spec"]);
    for (key, most) in [("timeoutSeconds", 600), ("containerConcurrency", 1000)] {
        if let Some(value) = server.field(pod, key).not_negative().valid().filter(|value| value.int() > Some(most)) {
            server
                .refuse(value, format_args!("`{key}` is {}, and {most} is the most", value.describe()))
                .doubt("unless the site allows more")
                .help(format!("Use {most} or less, or raise the limit in Knative's `config-defaults`"));
        }
    }
}
