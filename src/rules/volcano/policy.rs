use std::collections::{BTreeMap, BTreeSet};

use super::{JOB, REFUSED};
use crate::diagnostic::words::or_list;
use crate::document::{Lookup, Node};
use crate::rules::{Context, Reporter};

rule! {
    /// A Volcano lifecycle policy is not valid.
    ///
    /// A policy acts on events or on one exit code other than 0, never on both. Within one list, the job's or a
    /// task's, no event or code may stand twice, and `*` stands alone.
    ///
    /// ```yaml fails VolcanoJob
    /// policies:
    /// - {event: PodFailed, action: RestartJob}
    /// - {events: [PodEvicted, PodFailed], action: AbortJob}
    /// ```
    /// ```yaml passes VolcanoJob
    /// policies:
    /// - {event: PodFailed, action: RestartJob}
    /// - {events: [PodEvicted], action: AbortJob}
    /// ```
    id: "volcano/policy",
    severity: Error,
    gate: Operator,
    follows: "Volcano 1.15",
    checks: [Kinds(JOB, check)],
}

const EVENTS: [&str; 8] =
    ["*", "PodFailed", "PodEvicted", "PodPending", "Unknown", "TaskCompleted", "TaskFailed", "JobUpdated"];
const ACTIONS: [&str; 8] = [
    "AbortJob",
    "RestartJob",
    "RestartTask",
    "RestartPod",
    "RestartPartition",
    "TerminateJob",
    "CompleteJob",
    "ResumeJob",
];

fn check(cx: &Context, report: &mut Reporter) {
    let spec = cx.object.spec();
    for policies in spec.into_iter().chain(spec.get("tasks").items()).filter_map(|holder| holder.get("policies")) {
        check_list(policies, report);
    }
}

fn check_list(policies: Node, report: &mut Reporter) {
    let (mut handled, mut codes) = (BTreeMap::new(), BTreeSet::new());
    for policy in policies.items() {
        let events = policy.get("events").items().chain(policy.get("event").filter(|event| event.str() != Some("")));
        // One policy may repeat itself.
        let events: BTreeMap<_, _> = events.map(|event| (event.text(), event)).collect();
        match policy.get("exitCode") {
            None if events.is_empty() => {
                report
                    .at(policy, format!("This policy has no event and no exit code, so {REFUSED}"))
                    .help("Set `event` or `exitCode`");
            }
            None => {
                check_action(policy, report);
                events.into_values().for_each(|event| check_event(event, &mut handled, report));
            }
            Some(code) if !events.is_empty() => {
                report
                    .at(code, format!("This policy has both an event and an exit code, so {REFUSED}"))
                    .help("Make it two policies");
            }
            Some(code) if code.int() == Some(0) => {
                report
                    .at(code, format!("Exit code 0 is not a failure, so {REFUSED}"))
                    .help("Use `event: TaskCompleted` for success");
            }
            Some(code) if !codes.insert(code.int()) => {
                report
                    .at(code, format!("Two policies act on exit code {}, so {REFUSED}", code.text()))
                    .help("Keep one of them");
            }
            Some(_) => {}
        }
    }
    if let Some(&any) = handled.get("*")
        && handled.len() > 1
    {
        report
            .at(any, format!("`*` covers every event, but others are named too, so {REFUSED}"))
            .help("Keep `*` alone, or name each event");
    }
}

fn check_event<'a>(event: Node<'a>, handled: &mut BTreeMap<&'a str, Node<'a>>, report: &mut Reporter) {
    if !EVENTS.contains(&event.text()) {
        let message = format!("{} is not an event that a policy may act on, so {REFUSED}", event.describe());
        report.at(event, message).help(format!("Use {}", or_list(EVENTS)));
    } else if let Some(earlier) = handled.insert(event.text(), event) {
        let message = format!("Two policies act on {}, so {REFUSED}", event.describe());
        report.at(event, message).related(earlier, "the other one").help("Keep one of them");
    }
}

fn check_action(policy: Node, report: &mut Reporter) {
    let action = policy.get("action");
    if action.str().is_none_or(|action| !ACTIONS.contains(&action)) {
        let problem =
            action.map_or("This policy has no action".to_owned(), |a| format!("{} is not an action", a.describe()));
        report.at_field(policy, "action", format!("{problem}, so {REFUSED}")).help(format!("Use {}", or_list(ACTIONS)));
    }
}
