use super::wording::{if_filled, refuse, rewrite};
use crate::document::edit::Value;
use crate::document::{Lookup, Node};
use crate::kube::Kind;
use crate::rules::k8s::cron::{check_schedule, is_time_zone, nearest_time_zone};
use crate::rules::{Context, Reporter};

rule! {
    /// A RayCronJob's `schedule` or `timeZone` cannot be read.
    ///
    /// The schedule has five fields, or is a descriptor such as `@daily`. Its zone is an IANA name, and belongs in
    /// `timeZone` alone.
    ///
    /// ```yaml config
    /// featureGates: {kuberay: {RayCronJob: true}}
    /// ```
    /// ```yaml fails RayCronJob
    /// schedule: "0 30 2 * * *"
    /// ```
    /// ```yaml passes RayCronJob
    /// schedule: "30 2 * * *"
    /// ```
    id: "ray/schedule",
    severity: Error,
    gate: Operator,
    follows: "KubeRay 1.7",
    checks: [Kinds(&[Kind::RayCronJob], check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    if let Some(schedule) = cx.object.spec().get("schedule").filter(|schedule| schedule.str().is_some()) {
        if schedule.text().contains("TZ") {
            refuse(schedule, "The schedule names a time zone", cx, report).help("Move the zone to `timeZone`");
        } else if let Err(fault) = check_schedule(schedule.text()) {
            refuse(schedule, &format!("The schedule {} {fault}", schedule.describe()), cx, report).help(fault.help());
        }
    }
    // Unlike the API server, KubeRay takes Go's name for the operator's own zone.
    let is_unknown = |zone: &Node| zone.text() != "Local" && !is_time_zone(zone.text());
    if let Some(zone) = if_filled(cx.object.spec().get("timeZone")).filter(is_unknown) {
        let finding = refuse(zone, &format!("{} is no time zone", zone.describe()), cx, report);
        match nearest_time_zone(zone.text()) {
            Some(meant) => finding.help(format!("Write `{meant}`")).fix(
                "Use that zone",
                false,
                rewrite(zone, Value::String(meant), cx),
            ),
            None => finding.help("Write an IANA name such as `Europe/Lisbon`"),
        };
    }
}
