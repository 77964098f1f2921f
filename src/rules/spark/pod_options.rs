use super::{KINDS, REFUSED};
use crate::document::Lookup;
use crate::rules::{Context, Reporter};
use crate::workload::spark::Application;

rule! {
    /// A Spark role's pod settings clash with the application's.
    ///
    /// A node selector stands on the application or on its roles, never on both. A pod `template` needs Spark 3.
    ///
    /// ```yaml fails SparkApplication
    /// nodeSelector: {pool: batch}
    /// executor: {nodeSelector: {pool: spot}}
    /// ```
    /// ```yaml passes SparkApplication
    /// driver: {nodeSelector: {pool: batch}}
    /// executor: {nodeSelector: {pool: spot}}
    /// ```
    id: "spark/pod-options",
    severity: Error,
    gate: Operator,
    follows: "spark-operator 2.5",
    checks: [Kinds(KINDS, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let Some(application) = Application::of(&cx.object) else { return };
    let of_a_role = |key| application.roles().find_map(|role| Some((role.name(), role.node.get(key)?)));
    if let Some((selector, (role, other))) = application.spec.get("nodeSelector").zip(of_a_role("nodeSelector")) {
        report
            .at(selector, format!("Both the application and its {role} have a `nodeSelector`, so {REFUSED}"))
            .related(other, "the other one")
            .help("Move these entries into the selectors of the driver and the executor");
    }
    // The operator orders a version that it cannot read before every other.
    let is_old = application.spark_version().is_none_or(|(major, _)| major < 3);
    if let Some((version, (role, template))) = application.spec.get("sparkVersion").zip(of_a_role("template"))
        && is_old
    {
        let message =
            format!("`sparkVersion` is {}, but the {role}'s `template` needs 3.0.0, so {REFUSED}", version.describe());
        report
            .at(version, message)
            .related(template, "the template")
            .help("Use Spark 3 or later, and state its version");
    }
}
