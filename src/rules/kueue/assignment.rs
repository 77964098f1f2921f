//! Gives each pod set one flavor of a resource group, as Kueue's scheduler would in an empty queue.

use std::collections::{BTreeMap, BTreeSet};

use super::ceiling::{Ceilings, Slot};
use super::config::Feature;
use super::job_setting::MOST_POD_SETS;
use super::pod_set::PodSet;
use super::topology_request::{is_explicit, missing_level};
use super::{flavors, name_of};
use crate::cluster::Found;
use crate::diagnostic::words::quote;
use crate::document::{Lookup, Node};
use crate::kube::selector::requirement_holds;
use crate::kube::{Kind, Pod, Quantity};
use crate::rules::Context;
use crate::rules::k8s::terms;

/// Past this many tries the search for another assignment gives up, and proves nothing.
const MOST_STEPS: u32 = 20_000;

/// What one pod set needs from one resource group.
pub(super) struct Demand<'s, 'a> {
    pub set: &'s PodSet<'s, 'a>,
    pub amounts: Vec<(&'a str, Quantity)>,
    /// The flavors that suit its pods, in the queue's order.
    pub flavors: Vec<&'a str>,
    /// Why each of the others does not.
    pub objections: Vec<String>,
    /// A flavor that objects may be meant for another cluster.
    pub is_in_doubt: bool,
}

impl<'s, 'a> Demand<'s, 'a> {
    pub fn all(sets: &'s [PodSet<'s, 'a>], group: Node<'a>, queue: Node<'a>, cx: &Context<'a>) -> Vec<Self> {
        let covered: BTreeSet<_> = group.get("coveredResources").items().map(Node::text).collect();
        let known = |flavor| (name_of(flavor), cx.facts.find(Kind::ResourceFlavor, name_of(flavor), group));
        let offered: Vec<_> = group.get("flavors").items().map(known).collect();
        let has_topologies = Feature::TOPOLOGY.is_on(cx);
        // Where every flavor has a topology, a pod that asks for none is given one.
        let is_plain = |flavor| known(flavor).1.root().is_some_and(|it| !it.get("spec").has("topologyName"));
        let is_mixed = has_topologies && flavors(queue).any(is_plain);
        let demand = |set: &'s PodSet<'s, 'a>| {
            let amounts = set.usage.iter().filter(|(name, _)| covered.contains(*name)).map(|(&name, &sum)| (name, sum));
            let mut demand = Self {
                set,
                amounts: amounts.collect(),
                flavors: Vec::new(),
                objections: Vec::new(),
                is_in_doubt: false,
            };
            let pod = &set.group.pod;
            let holds_requests = || pod.requests().keys().any(|name| covered.contains(name));
            let by_topology =
                |spec: Option<Node<'a>>| match (spec.get("topologyName"), has_topologies && is_explicit(pod)) {
                    (Some(topology), true) => missing_level(topology, pod, cx),
                    (Some(_), false) if is_mixed => Some("takes only pods that ask for a topology".to_owned()),
                    (None, true) if holds_requests() => Some("has no `topologyName`".to_owned()),
                    _ => None,
                };
            for &(name, found) in &offered {
                let spec = found.root().map(|flavor| flavor.get("spec"));
                match spec.and_then(|spec| objection(spec, pod).or_else(|| by_topology(spec))) {
                    None => demand.flavors.push(name),
                    Some(reason) => {
                        demand.objections.push(format!("{} {reason}", quote(name)));
                        demand.is_in_doubt |= matches!(found, Found::Listed(it) if it.is_in_other_file);
                    }
                }
            }
            demand
        };
        sets.iter().map(demand).filter(|demand| !demand.amounts.is_empty()).collect()
    }

    /// The first resource of which a flavor has too little, given what is taken.
    pub fn excess(&self, flavor: &'a str, taken: &Taken<'a>, ceilings: &Ceilings) -> Option<(&'a str, Quantity)> {
        let with_others = |&(name, amount): &(&'a str, Quantity)| {
            (name, amount + taken.get(&(flavor, name)).copied().unwrap_or_default())
        };
        self.amounts.iter().map(with_others).find(|&(name, needed)| needed > ceilings.get((flavor, name)))
    }

    fn take(&self, flavor: &'a str, taken: &mut Taken<'a>) {
        for &(name, amount) in &self.amounts {
            *taken.entry((flavor, name)).or_default() += amount;
        }
    }
}

pub(super) type Taken<'a> = BTreeMap<Slot<'a>, Quantity>;

/// Each takes the first flavor with room. Gives the one that finds none, and what the earlier ones took.
pub(super) fn first_unserved<'d, 's, 'a>(
    demands: &'d [Demand<'s, 'a>],
    ceilings: &Ceilings,
) -> Option<(&'d Demand<'s, 'a>, Taken<'a>)> {
    let mut taken = Taken::new();
    for demand in demands {
        match demand.flavors.iter().find(|flavor| demand.excess(flavor, &taken, ceilings).is_none()) {
            Some(flavor) => demand.take(flavor, &mut taken),
            None => return Some((demand, taken)),
        }
    }
    None
}

/// Whether no choice of flavors at all serves them.
pub(super) fn is_hopeless(demands: &[Demand], ceilings: &Ceilings) -> bool {
    let is_too_large =
        |demand: &Demand| demand.flavors.iter().all(|it| demand.excess(it, &Taken::new(), ceilings).is_some());
    let is_searchable = demands.len() <= MOST_POD_SETS;
    let mut steps = MOST_STEPS;
    demands.iter().any(is_too_large) || (is_searchable && !may_be_served(demands, &Taken::new(), ceilings, &mut steps))
}

fn may_be_served<'a>(demands: &[Demand<'_, 'a>], taken: &Taken<'a>, ceilings: &Ceilings, steps: &mut u32) -> bool {
    let Some((demand, rest)) = demands.split_first() else { return true };
    demand.flavors.iter().any(|flavor| {
        *steps = steps.saturating_sub(1);
        *steps == 0
            || demand.excess(flavor, taken, ceilings).is_none() && {
                let mut taken = taken.clone();
                demand.take(flavor, &mut taken);
                may_be_served(rest, &taken, ceilings, steps)
            }
    })
}

/// Why a flavor with this `spec` does not suit a pod, to follow its name.
fn objection(spec: Option<Node>, pod: &Pod) -> Option<String> {
    let is_tolerated =
        |taint| pod.get("tolerations").items().chain(spec.get("tolerations").items()).any(|it| tolerates(it, taint));
    let blocks = |taint: &Node| matches!(taint.get("effect").str(), Some("NoSchedule" | "NoExecute"));
    if let Some(taint) = spec.get("nodeTaints").items().filter(blocks).find(|&taint| !is_tolerated(taint)) {
        return Some(format!("has the taint {}", quote(taint.get("key").map_or("", Node::text))));
    }
    let label = contradicted_label(spec.get("nodeLabels"), pod)?;
    Some(format!("has the label {}", quote(&format!("{}={}", label.key(), label.text()))))
}

fn tolerates(toleration: Node, taint: Node) -> bool {
    let fields = |key| [toleration, taint].map(|it| it.get(key).map_or("", Node::text));
    let is_any_or_same = |key| matches!(fields(key), [own, theirs] if own.is_empty() || own == theirs);
    let [own_value, value] = fields("value");
    let compares_value = matches!(fields("operator"), ["" | "Equal", _]);
    is_any_or_same("key") && is_any_or_same("effect") && (!compares_value || own_value == value)
}

/// Only the keys that the flavor has are held against the pod's selector and required affinity.
fn contradicted_label<'a>(labels: Option<Node<'a>>, pod: &Pod) -> Option<Node<'a>> {
    let is_unwanted =
        |label: &Node| pod.get("nodeSelector").get(label.key()).is_some_and(|it| it.text() != label.text());
    labels.entries().find(is_unwanted).or_else(|| {
        let mut of_terms = terms::of_nodes(pod).filter(|term| term.is_required).map(|term| {
            term.node.get("matchExpressions").items().find_map(|requirement| {
                labels
                    .get(requirement.get("key").str()?)
                    .filter(|label| !requirement_holds(requirement, Some(label.text())))
            })
        });
        let first = of_terms.next()??;
        of_terms.all(|unmet| unmet.is_some()).then_some(first)
    })
}
