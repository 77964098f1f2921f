//! What the rules about a pod that fits on no node share.

use crate::diagnostic::Edit;
use crate::document::Node;
use crate::kube::{Container, Pod, Quantity, resource};
use crate::placement::{Misfit, Obstacle, Reason, Reasons, Shortage, Standing};
use crate::rules::{Context, Finding, Reporter};
use crate::workload::{Group, Workload};

/// A group whose pod fits on no node.
pub struct Stuck<'r, 'a> {
    pub group: &'r Group<'a>,
    pub reasons: &'r Reasons,
    is_proved: bool,
    standing: Standing,
    may_grow: bool,
}

pub fn all<'r, 'a>(workload: &'r Workload<'a>, cx: &'r Context<'_>) -> impl Iterator<Item = Stuck<'r, 'a>> {
    let may_grow = cx.facts.cluster.fleet.has_unseen_nodes;
    let misfits = cx.placement().map_or(&[][..], |placement| &placement.misfits);
    misfits.iter().filter_map(move |Misfit { group, is_proved, reasons }| {
        let group = workload.groups.get(*group)?;
        Some(Stuck { group, reasons, is_proved: *is_proved, standing: Standing::of(group, workload), may_grow })
    })
}

impl<'r, 'a> Stuck<'r, 'a> {
    pub fn nearest(&self) -> &'r Reason {
        &self.reasons.nearest
    }

    pub fn shortage(&self) -> Option<&'r Shortage> {
        match &self.nearest().obstacle {
            Obstacle::Short(shortage) => Some(shortage),
            _ => None,
        }
    }

    /// It may well fit: only the estimate of what the nodes have says otherwise.
    pub fn is_tight(&self) -> bool {
        self.shortage().is_some_and(|shortage| shortage.needed <= shortage.supply.most)
    }

    /// To follow "so".
    pub fn outcome(&self) -> String {
        let fate = match self.standing {
            _ if self.group.pod.get("nodeName").is_some_and(|name| !name.text().is_empty()) => "not start",
            Standing::Daemon if self.shortage().is_none() => "run nowhere",
            _ => "stay Pending",
        };
        let when = match self.standing {
            Standing::AtZero => " once scaled up",
            Standing::Suspended => " once resumed",
            _ => "",
        };
        match (self.is_proved, self.may_grow) {
            (true, _) => format!("it would {fate}{when}"),
            (false, true) => format!("it would {fate}{when} unless a node that suits it is added"),
            (false, false) => format!("it would probably {fate}{when}"),
        }
    }

    /// "each `Worker` pod fits on no node, so it would stay Pending: gpu: needs 96 CPUs, 95.69 are allocatable"
    pub fn account(&self) -> String {
        format!("{} fits on no node, so {}: {}", self.group.pod_noun(), self.outcome(), self.reasons)
    }

    pub fn report<'f>(&self, report: &'f mut Reporter<'_>, node: Option<Node<'_>>, message: String) -> &'f mut Finding {
        let node = node.or(self.group.pod.spec).unwrap_or(self.group.node);
        report.at(node, message).warning_if(!self.is_proved || self.standing != Standing::Due)
    }

    /// A finding at the largest request for a resource, which also points to the others.
    pub fn report_request<'f>(&self, report: &'f mut Reporter<'_>, name: &str, message: String) -> &'f mut Finding {
        let mut requests: Vec<_> = stating(&self.group.pod, name).iter().filter_map(|it| asked_at(it, name)).collect();
        requests.sort_by_key(|&(_, amount)| std::cmp::Reverse(amount));
        let finding = self.report(report, requests.first().map(|&(node, _)| node), message);
        for (node, amount) in requests.into_iter().skip(1).take(8) {
            finding.related(node, format!("this asks for {}", resource::show(name, amount)));
        }
        finding
    }

    /// Offers to ask for less, where one container asks for all of it.
    pub fn offer_amount(&self, finding: &mut Finding, name: &str, amount: Quantity) {
        let [container] = &stating(&self.group.pod, name)[..] else { return };
        let Some(asked) = container.effective_request(name) else { return };
        if self.shortage().is_some_and(|shortage| shortage.needed != asked.quantity) {
            return;
        }
        // A limit that equals the request goes with it: devices demand that, and so does the Guaranteed class.
        let both = [container.limits.get(name), container.requests.get(name)];
        let nodes = both.into_iter().flatten().filter(|stated| stated.quantity == asked.quantity).map(|it| it.node);
        let text = amount.canonical(resource::is_bytes(name));
        offer(finding, format!("Ask for {text}"), nodes.map(|node| (node, node.span())), &text);
    }

    /// Offers to ask for another resource in its place.
    pub fn offer_name(&self, finding: &mut Finding, name: &str, other: &str) {
        offer_renaming(finding, &stating(&self.group.pod, name), name, other);
    }
}

pub fn offer_renaming(finding: &mut Finding, containers: &[Container<'_>], name: &str, other: &str) {
    let is_plain = crate::kube::label::check_key(other).is_ok();
    if is_plain && containers.iter().all(|container| container.effective_request(other).is_none()) {
        let stated = containers.iter().flat_map(|it| [it.limits.get(name), it.requests.get(name)]).flatten();
        // JSON needs the quotes that its key had.
        let is_quoted =
            stated.clone().any(|amount| amount.node.key_span().end() - amount.node.key_span().start() > name.len());
        let text = if is_quoted { format!("\"{other}\"") } else { other.to_owned() };
        offer(finding, format!("Ask for {other}"), stated.map(|amount| (amount.node, amount.node.key_span())), &text);
    }
}

/// An unsafe fix that writes one text in several places, or none if any of them cannot be edited.
fn offer<'a>(
    finding: &mut Finding,
    title: String,
    places: impl Iterator<Item = (Node<'a>, crate::diagnostic::Span)>,
    text: &str,
) {
    let edit = |(node, span): (Node<'_>, crate::diagnostic::Span)| {
        (node.is_written() && !node.is_shared() && !span.is_empty()).then(|| Edit { span, text: text.to_owned() })
    };
    if let Some(mut edits) = places.map(edit).collect::<Option<Vec<_>>>() {
        edits.sort_by_key(|edit| edit.span);
        edits.dedup_by_key(|edit| edit.span);
        finding.fixes.push(crate::rules::finding::Fix { title, is_safe: false, edits });
    }
}

/// The containers that ask for a resource, or the pod itself if its own request stands for theirs.
fn stating<'a>(pod: &Pod<'a>, name: &str) -> Vec<Container<'a>> {
    let asks =
        |container: &&Container<'a>| container.effective_request(name).is_some_and(|it| it.quantity.is_positive());
    let whole_pod = pod.pod_level_resources();
    let containers: Vec<_> = pod.containers.iter().filter(asks).cloned().collect();
    let is_of_pod = whole_pod.requests.get(name).is_some() || (containers.is_empty() && asks(&&whole_pod));
    if is_of_pod { vec![whole_pod] } else { containers }
}

/// Where a container asks for a resource. For a device that is the limit, which it cannot do without.
pub fn asked_at<'a>(container: &Container<'a>, name: &str) -> Option<(Node<'a>, Quantity)> {
    let request = container.effective_request(name).filter(|request| request.quantity.is_positive())?;
    let limit = container.limits.get(name).filter(|it| resource::is_extended(name) && it.quantity == request.quantity);
    Some((limit.unwrap_or(request).node, request.quantity))
}
