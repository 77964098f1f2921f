use super::{KINDS, webhook};
use crate::document::Lookup;
use crate::rules::demands::require_all;
use crate::rules::{Context, Reporter};

rule! {
    /// An Experiment's trial template lacks a field that Katib needs, or has one that Katib sets.
    ///
    /// It has `trialSpec` or `configMap`. The trial has an `apiVersion` and a `kind`, and no name or namespace. Katib
    /// knows when a Job or one of Kubeflow's kinds is done; any other needs `successCondition` and `failureCondition`.
    ///
    /// ```yaml fails Experiment
    /// trialTemplate: {trialSpec: {metadata: {name: trial}}}
    /// ```
    /// ```yaml passes Experiment
    /// trialTemplate: {trialSpec: {metadata: {labels: {team: search}}}}
    /// ```
    id: "katib/trial-template",
    severity: Error,
    gate: Operator,
    follows: "Katib 0.19",
    checks: [Kinds(KINDS, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let server = &mut webhook(cx, report);
    let Some(template) = server.field(cx.object.spec(), "trialTemplate").required().valid() else { return };
    server.field(template, "primaryContainerName").required();
    server.exactly_one(template, &["trialSpec", "configMap"]);
    for key in ["configMapName", "configMapNamespace", "templatePath"] {
        server.field(template.get("configMap"), key).required();
    }
    let Some(trial) = template.get("trialSpec") else {
        return server.report.unchecked("a Katib trial that lies in a ConfigMap");
    };
    for key in ["name", "namespace"] {
        server.field(trial.get("metadata"), key).unless_empty().forbidden("in a trial, since Katib sets it");
    }
    let [api_version, kind] = ["apiVersion", "kind"].map(|key| server.field(trial, key).required().valid().str());
    if api_version.zip(kind).is_some_and(|(api_version, kind)| kind != "Job" && !api_version.contains("kubeflow.org/"))
    {
        require_all(server, Some(template), &["successCondition", "failureCondition"]);
    }
}
