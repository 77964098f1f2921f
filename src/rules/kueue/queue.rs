use super::admission_checks;
use super::config::{Feature, NAME_LABEL};
use super::route::Submission;
use super::{NEVER_ADMITTED, flavors, name_of};
use crate::cluster::Found;
use crate::diagnostic::words::{closest, or_list, quote};
use crate::document::{Lookup, Node};
use crate::kube::Kind;
use crate::kube::selector::{requirement_holds, selects};
use crate::rules::{Context, Reporter};
use crate::workload::Workload;
use crate::workload::queue::{MULTIKUEUE, admission_checks, controller_of};

rule! {
    /// A job's Kueue queue is missing, stopped, or closed to its namespace.
    ///
    /// The LocalQueue, its ClusterQueue, every flavor, Topology and admission check of that, and the job's
    /// WorkloadPriorityClass must exist. A ClusterQueue with no `namespaceSelector` takes no namespace; `{}` takes all.
    /// A MultiKueue check must be the only one, hold for all flavors, and have no provisioning check beside it. A job
    /// with no label goes to the LocalQueue `default`.
    ///
    /// ```yaml cluster
    /// {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: all}, spec: {namespaceSelector: {}}}
    /// ---
    /// {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: team, namespace: ml}, spec: {clusterQueue: al}}
    /// ```
    /// ```yaml fails CronJob
    /// jobTemplate: {metadata: {labels: {kueue.x-k8s.io/queue-name: team}}}
    /// ```
    /// ```yaml passes CronJob
    /// jobTemplate: {metadata: {labels: {team: ml}}}
    /// ```
    id: "kueue/queue",
    severity: Error,
    gate: Placement,
    follows: "Kueue 0.19",
    checks: [Workload(check)],
    needs_cluster: true,
    needs_whole_pod: true,
}

const PRIORITY_CLASS: &str = "kueue.x-k8s.io/priority-class";

enum Obstacle {
    Unchecked(&'static str),
    Found { fault: String, help: String, is_sure: bool },
}

fn check(_: &Workload, cx: &Context, report: &mut Reporter) {
    let Some(mut job) = Submission::of(cx) else { return };
    match follow(&mut job, cx) {
        Ok(()) => {}
        Err(Obstacle::Unchecked(note)) => report.unchecked(note),
        Err(Obstacle::Found { fault, help, is_sure }) => {
            report
                .at(job.place, format!("{fault}, so {NEVER_ADMITTED}"))
                .help(help)
                .warning_if(!is_sure || job.is_in_doubt);
        }
    }
}

fn follow<'a>(job: &mut Submission<'a>, cx: &Context<'a>) -> Result<(), Obstacle> {
    let local = require(Kind::LocalQueue, job.queue, None, job, cx)?;
    let name = local.at(&["spec", "clusterQueue"]).str().unwrap_or_default();
    let queue = require(Kind::ClusterQueue, name, Some(local), job, cx)?;
    let selection = check_namespace(queue, job, cx);
    if let Err(Obstacle::Found { .. }) = selection {
        return selection;
    }
    let is_dispatched =
        admission_checks(queue).any(|(name, _)| controller_of(name, queue, cx.facts) == Some(MULTIKUEUE));
    let needs_topologies = !is_dispatched && is_listed(Kind::Topology, cx) && Feature::TOPOLOGY.is_on(cx);
    for flavor in flavors(queue) {
        let flavor = require(Kind::ResourceFlavor, name_of(flavor), Some(queue), job, cx)?;
        if let Some(name) = flavor.at(&["spec", "topologyName"]).filled().filter(|_| needs_topologies) {
            require(Kind::Topology, name, Some(flavor), job, cx)?;
        }
    }
    for (name, _) in admission_checks(queue) {
        require(Kind::AdmissionCheck, name, Some(queue), job, cx)?;
    }
    if let Some((fault, help)) = admission_checks::clash(queue, cx) {
        return Err(Obstacle::Found { fault: format!("{} {fault}", title(queue)), help: help.into(), is_sure: true });
    }
    if let Some(class) = job.metadata.get("labels").get(PRIORITY_CLASS).filter(|class| class.filled().is_some())
        && is_listed(Kind::WorkloadPriorityClass, cx)
    {
        require(Kind::WorkloadPriorityClass, class.text(), None, job, cx).inspect_err(|_| job.place = class)?;
    }
    selection
}

/// Most sites that give their queues by hand leave these kinds out.
fn is_listed(kind: Kind, cx: &Context) -> bool {
    cx.facts.cluster.is_complete(kind) || cx.facts.cluster.names(kind).next().is_some()
}

fn title(root: Node) -> String {
    format!("{} {}", root.get("kind").map_or("Queue", Node::text), quote(name_of(root)))
}

/// The object, if it exists and is not stopped.
fn require<'a>(
    kind: Kind,
    name: &str,
    named_by: Option<Node>,
    job: &mut Submission<'a>,
    cx: &Context<'a>,
) -> Result<Node<'a>, Obstacle> {
    let is_sure = match job.follow(kind, name, cx) {
        Found::Listed(listed) => {
            let Some(policy) = listed.root.at(&["spec", "stopPolicy"]).filled().filter(|&it| it != "None") else {
                return Ok(listed.root);
            };
            let fault = format!("{} is stopped by the `stopPolicy` {}", title(listed.root), quote(policy));
            return Err(Obstacle::Found {
                fault,
                help: "Have it resumed, or use another queue".to_owned(),
                is_sure: true,
            });
        }
        Found::Unknown => {
            return Err(Obstacle::Unchecked(
                "Kueue's queues, because not all of their parts were given with the cluster",
            ));
        }
        found => matches!(found, Found::Absent),
    };
    let missing = format!("{} {}", kind.name(), quote(name));
    let state = if is_sure { "does not exist" } else { "is not among the known ones" };
    let fault = match named_by {
        Some(holder) => format!("{} names {missing}, which {state}", title(holder)),
        None if kind.is_namespaced() => format!("{missing} {state} in the job's namespace"),
        None => format!("{missing} {state}"),
    };
    let known = || cx.facts.names(kind);
    let help = match closest(name, known()).map_or_else(|| or_list(known().map(quote)), quote) {
        choice if choice.is_empty() => format!("Create the {}", kind.name()),
        choice => format!("Create the {}, or use {choice}", kind.name()),
    };
    Err(Obstacle::Found { fault, help, is_sure })
}

fn check_namespace<'a>(queue: Node<'a>, job: &mut Submission<'a>, cx: &Context<'a>) -> Result<(), Obstacle> {
    let Some(selector) = queue.at(&["spec", "namespaceSelector"]) else {
        let fault = format!("{} has no `namespaceSelector`, which selects no namespace", title(queue));
        return Err(Obstacle::Found {
            fault,
            help: "Give it `namespaceSelector: {}` to select all".to_owned(),
            is_sure: true,
        });
    };
    let (wanted, expressions) = (selector.get("matchLabels"), selector.get("matchExpressions").items());
    let is_on_name = |expression: &Node| expression.get("key").str() == Some(NAME_LABEL);
    let unknown = Obstacle::Unchecked("a Kueue queue's `namespaceSelector`, because the job's Namespace was not given");
    let Some(name) = cx.object.namespace() else {
        return if wanted.entries().is_empty() && expressions.is_empty() { Ok(()) } else { Err(unknown) };
    };
    let is_selected = match job.follow(Kind::Namespace, name, cx).root() {
        Some(namespace) => selects(selector, |key| {
            if key == NAME_LABEL { Some(name) } else { namespace.at(&["metadata", "labels", key]).map(Node::text) }
        }),
        None => {
            let suits_name = wanted.get(NAME_LABEL).is_none_or(|it| it.text() == name)
                && expressions.clone().filter(is_on_name).all(|it| requirement_holds(it, Some(name)));
            let asks_more =
                wanted.entries().any(|it| it.key() != NAME_LABEL) || expressions.clone().any(|it| !is_on_name(&it));
            if suits_name && asks_more {
                return Err(unknown);
            }
            suits_name
        }
    };
    is_selected.then_some(()).ok_or_else(|| Obstacle::Found {
        fault: format!("the `namespaceSelector` of {} does not select namespace {}", title(queue), quote(name)),
        help: "Use a queue that is open to this namespace, or give the namespace the labels that it selects".to_owned(),
        is_sure: true,
    })
}
