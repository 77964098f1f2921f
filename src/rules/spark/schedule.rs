use crate::document::Lookup;
use crate::kube::Kind;
use crate::rules::k8s::cron::{check_schedule, is_time_zone, nearest_time_zone};
use crate::rules::{Context, Reporter};

rule! {
    /// A ScheduledSparkApplication's schedule or time zone cannot be read.
    ///
    /// The object is stored, its state becomes `FailedValidation`, and it never runs.
    ///
    /// ```yaml fails ScheduledSparkApplication
    /// schedule: "0 30 2 * * *"
    /// ```
    /// ```yaml passes ScheduledSparkApplication
    /// schedule: "30 2 * * *"
    /// timeZone: Europe/Lisbon
    /// ```
    id: "spark/schedule",
    severity: Error,
    gate: Operator,
    follows: "spark-operator 2.5",
    checks: [Kinds(&[Kind::ScheduledSparkApplication], check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let text = |key| cx.object.spec().get(key).filter(|value| value.str().is_some());
    if let Some((schedule, Err(fault))) = text("schedule").map(|node| (node, check_schedule(node.text()))) {
        report
            .at(schedule, format!("The schedule {} {fault}, so it never runs", schedule.describe()))
            .help(fault.help());
    }
    if let Some(zone) =
        text("timeZone").filter(|zone| !matches!(zone.text(), "" | "Local") && !is_time_zone(zone.text()))
    {
        let example = nearest_time_zone(zone.text()).unwrap_or("Europe/Lisbon");
        report
            .at(zone, format!("{} is not a time zone, so it never runs", zone.describe()))
            .help(format!("Use a name of the IANA database, such as `{example}`"));
    }
}
