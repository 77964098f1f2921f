use super::queue::report_missing;
use super::{QUEUE, REFUSED, parent_name, queue_name, since};
use crate::cluster::{Found, Listed};
use crate::diagnostic::words::quote;
use crate::document::{Lookup, Node};
use crate::kube::resource::show;
use crate::kube::{Amounts, Kind, Quantity};
use crate::rules::{Context, Reporter};

rule! {
    /// A Volcano Queue does not fit under its parent.
    ///
    /// The parent must exist and be another queue. A queue's `capability` may not exceed that of the nearest queue
    /// above it that has one, and the `guarantee` and `deserved` of all children together may not exceed their
    /// parent's. Volcano allows five levels unless it is told otherwise, so more is a warning. The annotations
    /// `volcano.sh/hierarchy` and `volcano.sh/hierarchy-weights` give one positive weight for each level.
    ///
    /// ```yaml cluster
    /// apiVersion: scheduling.volcano.sh/v1beta1
    /// kind: Queue
    /// metadata: {name: research}
    /// spec: {capability: {cpu: 64}}
    /// ```
    /// ```yaml fails
    /// apiVersion: scheduling.volcano.sh/v1beta1
    /// kind: Queue
    /// metadata: {name: vision}
    /// spec: {parent: research, capability: {cpu: 128}}
    /// ```
    /// ```yaml passes
    /// apiVersion: scheduling.volcano.sh/v1beta1
    /// kind: Queue
    /// metadata: {name: vision}
    /// spec: {parent: research, capability: {cpu: 32}}
    /// ```
    id: "volcano/queue-hierarchy",
    severity: Error,
    gate: Operator,
    follows: "Volcano 1.15",
    checks: [Kinds(QUEUE, check_parent), Kinds(QUEUE, check_annotations)],
    needs_cluster: true,
}

const DEFAULT_DEPTH_LIMIT: usize = 5;
const HIERARCHY: &str = "volcano.sh/hierarchy";
const WEIGHTS: &str = "volcano.sh/hierarchy-weights";

fn check_parent(cx: &Context, report: &mut Reporter) {
    let Some((name, reference)) = parent_name(cx.object.root).zip(cx.object.spec().get("parent")) else { return };
    if name == cx.object.name() {
        report
            .at(reference, format!("The queue is its own parent, so {REFUSED}"))
            .help("Name another queue, or `root`");
        return;
    }
    let parent = match cx.facts.find(Kind::VolcanoQueue, name, reference) {
        Found::Listed(parent) => parent,
        Found::Unknown => return report.unchecked("Volcano queues, because none were given with the cluster"),
        _ if name == "default" => return,
        found => return report_missing(name, reference, matches!(found, Found::Absent), cx, report),
    };
    let above = |queue: &Listed<'_>| match cx.facts.find(Kind::VolcanoQueue, parent_name(queue.root)?, reference) {
        Found::Listed(next) => Some(next),
        _ => None,
    };
    let ancestors: Vec<_> = std::iter::successors(Some(parent), above).take(DEFAULT_DEPTH_LIMIT).collect();
    if ancestors.len() == DEFAULT_DEPTH_LIMIT {
        let is_cycle =
            ancestors.iter().any(|queue| queue_name(queue.root) == cx.object.name() && !queue.is_in_other_file);
        let problem = if is_cycle { "The queue descends from itself" } else { "The queue lies over five levels deep" };
        report
            .at(reference, format!("{problem}, so {REFUSED}"))
            .help("Choose a parent nearer to `root`")
            .warning_if(!is_cycle);
        return;
    }
    since(15).check(cx, report, |report| check_capability(&ancestors, cx, report));
    for keys in [&["spec", "guarantee", "resource"][..], &["spec", "deserved"]] {
        since(14).check(cx, report, |report| check_sum_of_children(keys, parent, reference, cx, report));
    }
}

fn check_capability(ancestors: &[Listed], cx: &Context, report: &mut Reporter) {
    let caps: Vec<_> =
        ancestors.iter().map(|queue| (queue, Amounts::new(queue.root.at(&["spec", "capability"])))).collect();
    for own in Amounts::new(cx.object.spec().get("capability")).iter() {
        let nearest = caps.iter().find_map(|(queue, caps)| {
            Some((queue, caps.get(own.name).map(|cap| cap.quantity).filter(|cap| cap.is_positive())?))
        });
        if let Some((queue, cap)) = nearest.filter(|&(_, cap)| cap < own.quantity) {
            let (above, resource) = (quote(queue_name(queue.root)), own.name);
            let (asked, cap) = (show(resource, own.quantity), show(resource, cap));
            report
                .at(
                    own.node,
                    format!(
                        "The queue may hold {asked} {resource:.100}, but {above} above it only {cap}, so {REFUSED}"
                    ),
                )
                .help(format!("Lower it to {cap}"))
                .warning_if(queue.is_in_other_file);
        }
    }
}

fn check_sum_of_children(keys: &[&str], parent: Listed, reference: Node, cx: &Context, report: &mut Reporter) {
    let (own, whole) = (Amounts::new(cx.object.root.at(keys)), Amounts::new(parent.root.at(keys)));
    if own.is_empty() {
        return;
    }
    let is_sibling = |queue: &Listed| {
        parent_name(queue.root) == parent_name(cx.object.root) && queue_name(queue.root) != cx.object.name()
    };
    let siblings: Vec<_> = cx.facts.all(Kind::VolcanoQueue, reference).filter(is_sibling).collect();
    let shares: Vec<_> = siblings.iter().map(|queue| Amounts::new(queue.root.at(keys))).collect();
    for amount in own.iter().filter(|amount| amount.quantity.is_positive()) {
        let of = |share: &Amounts| share.get(amount.name).map_or(Quantity::ZERO, |found| found.quantity);
        let (total, limit) = (amount.quantity + shares.iter().map(of).sum(), of(&whole));
        if total > limit {
            let (resource, field, name) = (amount.name, keys[1], quote(queue_name(parent.root)));
            let sum = format!("The queues under {name} have {} {resource:.100} in `{field}`", show(resource, total));
            report
                .at(amount.node, format!("{sum}, but it has {}, so {REFUSED}", show(resource, limit)))
                .help(format!("Lower this share, or raise `{field}` of {name}"))
                .warning_if(parent.is_in_other_file || siblings.iter().any(|queue| queue.is_in_other_file));
        }
    }
}

fn check_annotations(cx: &Context, report: &mut Reporter) {
    let [path, weights] = [HIERARCHY, WEIGHTS].map(|key| cx.object.annotation(key).filter(|v| v.filled().is_some()));
    let Some(node) = weights.or(path) else { return };
    let parts =
        |value: Option<Node<'_>>| value.str().unwrap_or_default().split('/').map(str::to_owned).collect::<Vec<_>>();
    let (levels, given) = (parts(path), parts(weights));
    if levels.len() != given.len() || given.iter().any(|weight| !weight.parse::<f64>().is_ok_and(|w| w > 0.0)) {
        report
            .at(
                node,
                format!("The hierarchy has {} levels, but not a positive weight for each, so {REFUSED}", levels.len()),
            )
            .help(format!("Pair `{HIERARCHY}: root/research` with `{WEIGHTS}: 1/2`"));
        return;
    }
    let Some(path) = path else { return };
    let lies_below = |queue: &Listed| {
        let other =
            queue.root.at(&["metadata", "annotations", HIERARCHY]).str().and_then(|p| p.strip_prefix(path.text()));
        other.is_some_and(|rest| rest.starts_with('/')) && queue_name(queue.root) != cx.object.name()
    };
    if let Some(below) = cx.facts.all(Kind::VolcanoQueue, path).find(lies_below) {
        report
            .at(path, format!("Queue {} lies below this path, so {REFUSED}", quote(queue_name(below.root))))
            .help("Give each queue a path that no other queue's path starts with")
            .warning_if(below.is_in_other_file);
    }
}
