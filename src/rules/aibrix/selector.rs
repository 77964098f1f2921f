use super::STORM_SERVICE;
use crate::document::{Lookup, Node};
use crate::kube::{Kind, selector};
use crate::rules::k8s::server::Server;
use crate::rules::{Context, Reporter};

rule! {
    /// The `selector` of a StormService or a RayClusterFleet does not select what it makes.
    ///
    /// A StormService's must match the labels of its `template`. A RayClusterFleet's may not be empty.
    ///
    /// ```yaml fails StormService
    /// selector: {matchLabels: {app: other}}
    /// ```
    /// ```yaml passes StormService
    /// template: {metadata: {labels: {team: search}}}
    /// ```
    id: "aibrix/selector",
    severity: Error,
    gate: Operator,
    follows: "AIBrix 0.7",
    checks: [Kinds(STORM_SERVICE, check_storm_service), Kinds(&[Kind::RayClusterFleet], check_fleet)],
}

const OUTCOME: &str = "AIBrix starts no pods for it";

fn check_storm_service(cx: &Context, report: &mut Reporter) {
    let labels = cx.object.spec().at(&["template", "metadata", "labels"]);
    let Some(wanted) = cx.object.spec().get("selector") else { return };
    if !selector::selects(wanted, |key| labels.get(key).map(|value| value.text())) {
        let server = &mut Server::of_operator(OUTCOME, cx, report);
        let is_missed = |entry: &Node| labels.get(entry.key()).is_none_or(|own| own.text() != entry.text());
        let missed = wanted.get("matchLabels").entries().find(is_missed);
        let finding = server.refuse(missed.unwrap_or(wanted), "`selector` does not match the labels of `template`");
        finding.help("Put the same labels in `template.metadata.labels`");
        if let Some(labels) = labels {
            finding.related(labels, "the labels");
        }
    }
}

fn check_fleet(cx: &Context, report: &mut Reporter) {
    if let Some(empty) =
        cx.object.spec().get("selector").filter(|it| it.is_map() && it.entries().all(|entry| entry.is_null()))
    {
        Server::of_operator(OUTCOME, cx, report)
            .refuse(empty, "`selector` is empty, and would select every RayCluster")
            .help("Set `matchLabels` to the labels of `template`");
    }
}
