use super::Server;
use super::cron::{check_schedule, is_time_zone, nearest_time_zone};
use crate::document::{Lookup, Node};
use crate::kube::Kind;
use crate::rules::{Context, Reporter};

rule! {
    /// A CronJob's schedule, time zone or policy is not valid.
    ///
    /// A schedule has five fields, with Sunday as 0, or is a shorthand such as `@daily`. The zone goes in `timeZone`,
    /// by its name in the IANA database.
    ///
    /// ```yaml fails CronJob
    /// schedule: 0 0 2 * * *
    /// ```
    /// ```yaml passes CronJob
    /// schedule: 0 2 * * *
    /// ```
    id: "k8s/invalid-cron-job",
    severity: Error,
    gate: ApiServer,
    follows: "kube-apiserver 1.34",
    checks: [Kinds(&[Kind::CronJob], check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let (server, spec) = (&mut Server::of_object(cx, report), cx.object.spec());
    let mut schedule = server.field(spec, "schedule");
    match schedule.required().valid().str() {
        Some(text) if text.contains("TZ") => schedule.fail(&"names a time zone", "Move the zone to `spec.timeZone`"),
        Some(text) if let Err(fault) = check_schedule(text) => schedule.fail(&fault, fault.help()),
        _ => {}
    }
    if let Some(zone) = spec.get("timeZone") {
        check_time_zone(zone, server);
    }
    server.field(spec, "concurrencyPolicy").unless_empty().one_of(&["Allow", "Forbid", "Replace"]);
    for key in ["startingDeadlineSeconds", "successfulJobsHistoryLimit", "failedJobsHistoryLimit"] {
        server.field(spec, key).not_negative();
    }
}

fn check_time_zone(zone: Node, server: &mut Server) {
    let Some(name) = zone.str().filter(|name| !is_time_zone(name)) else { return };
    // Some hosts have these further copies of the database.
    let may_be_on_host = ["posix/", "right/"].iter().any(|copy| name.strip_prefix(copy).is_some_and(is_time_zone));
    let meant = nearest_time_zone(name);
    let edits = meant.and_then(|meant| super::rewrite(zone, meant, server.cx));
    let finding = server.refuse(zone, format_args!("{} is not the name of a time zone", zone.describe()));
    match meant {
        Some(meant) => {
            let advice = format!("Write `{meant}`");
            finding.help(&advice).fix(advice, meant.eq_ignore_ascii_case(name), edits)
        }
        None => finding.help("Use a name of the IANA database, such as `Europe/Berlin` or `Etc/UTC`"),
    }
    .warning_if(may_be_on_host);
}
