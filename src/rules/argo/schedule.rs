use crate::document::Lookup;
use crate::kube::Kind;
use crate::rules::k8s::cron::{check_schedule, is_time_zone, nearest_time_zone};
use crate::rules::k8s::server::Server;
use crate::rules::{Context, Reporter};

rule! {
    /// A CronWorkflow's schedule or time zone cannot be read.
    ///
    /// The object is stored, gets the condition `SpecError`, and never runs.
    ///
    /// ```yaml fails CronWorkflow
    /// schedules: ["30 25 * * *"]
    /// ```
    /// ```yaml passes CronWorkflow
    /// schedules: ["30 2 * * *"]
    /// timezone: Europe/Lisbon
    /// ```
    id: "argo/schedule",
    severity: Error,
    gate: Operator,
    follows: "Argo Workflows 4.1",
    checks: [Kinds(&[Kind::CronWorkflow], check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let (server, spec) = (&mut Server::of_operator("it never runs", cx, report), cx.object.spec());
    for schedule in spec.get("schedules").items().chain(spec.get("schedule")) {
        if let Some(Err(fault)) = schedule.filled().map(check_schedule) {
            server.refuse(schedule, format_args!("The schedule {} {fault}", schedule.describe())).help(fault.help());
        }
    }
    if let Some(zone) = spec.get("timezone").filled().filter(|&zone| zone != "Local" && !is_time_zone(zone)) {
        let help = format!(
            "Use a name of the IANA database, such as `{}`",
            nearest_time_zone(zone).unwrap_or("Europe/Lisbon")
        );
        server.field(spec, "timezone").fail(&"is not a time zone", &help);
    }
}
