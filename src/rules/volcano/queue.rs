use super::{JOB, REFUSED, parent_name, queue_name, since};
use crate::cluster::Found;
use crate::diagnostic::words::{closest, or_list, quote};
use crate::document::{Lookup, Node};
use crate::kube::Kind;
use crate::rules::{Context, Reporter};

rule! {
    /// A Volcano Job's queue does not take jobs.
    ///
    /// The queue must exist, be open, and have no queues below it. Volcano makes `default` itself.
    ///
    /// ```yaml cluster
    /// {apiVersion: scheduling.volcano.sh/v1beta1, kind: Queue, metadata: {name: research}, spec: {weight: 1}}
    /// ```
    /// ```yaml fails VolcanoJob
    /// queue: reserch
    /// ```
    /// ```yaml passes VolcanoJob
    /// queue: research
    /// ```
    id: "volcano/queue",
    severity: Error,
    gate: Operator,
    follows: "Volcano 1.15",
    checks: [Kinds(JOB, check)],
    needs_cluster: true,
}

/// The name of a job's queue, and where to point for it.
pub(super) fn named_by<'a>(cx: &Context<'a>) -> Option<(&'a str, Node<'a>)> {
    let written = cx.object.spec().get("queue");
    Some((written.filled().unwrap_or("default"), written.or(cx.object.spec())?))
}

fn check(cx: &Context, report: &mut Reporter) {
    let Some((name, reference)) = named_by(cx) else { return };
    let queue = quote(name);
    let children = || cx.facts.all(Kind::VolcanoQueue, reference).filter(|other| parent_name(other.root) == Some(name));
    match cx.facts.find(Kind::VolcanoQueue, name, reference) {
        _ if name == "root" && since(11).holds(cx) => {
            report.at(reference, format!("The `root` queue takes no jobs, so {REFUSED}")).help("Name a queue below it");
        }
        Found::Listed(listed) => {
            if let Some(state) = listed.root.at(&["status", "state"]).filled().filter(|&state| state != "Open") {
                report
                    .at(reference, format!("Queue {queue} is {state:.20}, so {REFUSED}"))
                    .help("Open the queue, or name another")
                    .warning_if(listed.is_in_other_file);
            } else if children().next().is_some() && since(11).holds(cx) {
                report
                    .at(reference, format!("Queue {queue} has queues below it, so {REFUSED}"))
                    .help(format!(
                        "Name one of them: {}",
                        or_list(children().map(|child| quote(queue_name(child.root))))
                    ))
                    .warning_if(children().all(|child| child.is_in_other_file));
            }
        }
        Found::Unknown => report.unchecked("Volcano queues, because none were given with the cluster"),
        _ if name == "default" => {}
        found => report_missing(name, reference, matches!(found, Found::Absent), cx, report),
    }
}

pub(super) fn report_missing(name: &str, reference: Node, is_sure: bool, cx: &Context, report: &mut Reporter) {
    let known = || cx.facts.names(Kind::VolcanoQueue);
    let choice = closest(name, known()).map_or_else(|| or_list(known().map(quote)), quote);
    let message = match is_sure {
        true => format!("There is no queue {}, so {REFUSED}", quote(name)),
        false => format!("{} is not among the known queues; unless it exists, {REFUSED}", quote(name)),
    };
    report.at(reference, message).help(format!("Create the queue, or use {choice}")).warning_if(!is_sure);
}
