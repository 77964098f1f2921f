//! The packing problem under one outlook: which sorts of pod there are, and how many of each a node takes.

use std::collections::BTreeMap;

use super::bonds::{Bond, Spread, Tie};
use super::host::{Domain, Host, Outlook};
use super::needs::Needs;
use super::scene::Scene;
use crate::cluster::Origin;
use crate::kube::Quantity;

pub(super) struct Problem<'s> {
    pub scene: &'s Scene<'s>,
    pub outlook: Outlook,
    /// Those that hold under the outlook.
    pub bonds: Vec<&'s Bond<'s>>,
    pub sorts: Vec<Sort<'s>>,
    /// By group.
    pub sort_of: Vec<usize>,
}

/// Pods that the scheduler treats alike, be they of one group or of several.
pub(super) struct Sort<'s> {
    /// The first such group.
    pub group: usize,
    pub needs: &'s Needs<'s>,
    /// By host: how many one empty node takes.
    pub per_node: Vec<u64>,
    pub ceilings: Vec<Ceiling<'s>>,
}

/// The most pods of a sort in any one domain of a topology.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ceiling<'s> {
    pub key: &'s str,
    pub pods: u64,
    pub tie: Tie,
}

/// So many pods of a sort.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Want {
    pub sort: usize,
    pub pods: u64,
}

pub(super) fn total(counts: impl IntoIterator<Item = u64>) -> u64 {
    counts.into_iter().fold(0, u64::saturating_add)
}

impl<'s> Problem<'s> {
    pub fn new(scene: &'s Scene<'s>, outlook: Outlook) -> Self {
        let bonds = scene.bonds.list.iter().filter(|bond| bond.term.is_sure || outlook == Outlook::Likely).collect();
        let mut problem = Self { scene, outlook, bonds, sorts: Vec::new(), sort_of: Vec::new() };
        let mut known = BTreeMap::new();
        for (group, needs) in scene.needs.iter().enumerate() {
            let on_host = |host| if problem.counts_on(host) { needs.per_node(host, outlook) } else { 0 };
            let per_node: Vec<_> = scene.hosts.iter().map(on_host).collect();
            if scene.needs.len() > 1 {
                let ties: Vec<_> = problem.bonds.iter().map(|b| (b.is_owned_by(group), b.selects(group))).collect();
                let likeness = (&needs.requests, &needs.ports, per_node.clone(), ties);
                let sort = *known.entry(likeness).or_insert(problem.sorts.len());
                if sort < problem.sorts.len() {
                    problem.sort_of.push(sort);
                    continue;
                }
            }
            problem.sort_of.push(problem.sorts.len());
            problem.sorts.push(Sort { group, needs, per_node, ceilings: Vec::new() });
        }
        (0..problem.sorts.len()).for_each(|sort| problem.set_ceilings(sort));
        problem
    }

    /// Unseen nodes are only a hope, unless they are all that we have.
    pub fn counts_on(&self, host: &Host<'_>) -> bool {
        !host.is_unseen || self.outlook == Outlook::Best || !self.scene.has_known_pools
    }

    /// Adds up counts of pods by group into counts by sort.
    pub fn wants(&self, by_group: impl IntoIterator<Item = (usize, u64)>) -> Vec<Want> {
        let mut by_sort = BTreeMap::<usize, u64>::new();
        for (&sort, pods) in by_group.into_iter().filter_map(|(group, pods)| Some((self.sort_of.get(group)?, pods))) {
            let sum = by_sort.entry(sort).or_default();
            *sum = sum.saturating_add(pods);
        }
        by_sort.into_iter().filter(|&(_, pods)| pods > 0).map(|(sort, pods)| Want { sort, pods }).collect()
    }

    pub fn fits_somewhere(&self, group: usize) -> bool {
        self.sorts[self.sort_of[group]].per_node.iter().any(|&pods| pods > 0)
    }

    /// The most nodes that a host stands for. A provisioner can overrun its limits, so they prove nothing.
    pub fn nodes_of(&self, host: &Host<'_>) -> u64 {
        let is_elastic = host.pool.origin == Origin::Provisioner && host.pool.max_nodes != Some(host.pool.min_nodes);
        match self.outlook {
            Outlook::Best if is_elastic => u64::MAX,
            Outlook::Best => self.scene.nodes_of(host),
            Outlook::Likely => self.scene.nodes_of(host).min(host.nodes_within_limits(|_| Quantity::ZERO)),
        }
    }

    /// The keys of the topologies in whose domains pods of two sorts cannot both lie.
    pub fn apart_keys(&self, a: usize, b: usize) -> impl Iterator<Item = &'s str> {
        let (a, b) = (self.sorts[a].group, self.sorts[b].group);
        let parts =
            move |bond: &Bond<'_>| (bond.is_owned_by(a) && bond.selects(b)) || (bond.is_owned_by(b) && bond.selects(a));
        self.bonds.iter().filter(move |bond| bond.term.tie == Tie::Apart && parts(bond)).map(|bond| bond.term.key)
    }

    /// Whether no node of a host takes pods of both sorts.
    pub fn exclude_each_other(&self, a: usize, b: usize, host: &Host<'_>) -> bool {
        self.sorts[a].needs.shares_port_with(self.sorts[b].needs)
            || self.apart_keys(a, b).any(|key| host.domain(key) != Domain::Outside)
    }

    fn set_ceilings(&mut self, sort: usize) {
        let keys: Vec<_> = self.apart_keys(sort, sort).collect();
        keys.into_iter().for_each(|key| self.set_ceiling(sort, Ceiling { key, pods: 1, tie: Tie::Apart }));
        for bond in self.bonds.clone() {
            if let Tie::Spread(spread) = bond.term.tie
                && let Some(pods) = self.spread_ceiling(sort, bond, spread)
            {
                self.set_ceiling(sort, Ceiling { key: bond.term.key, pods, tie: bond.term.tie });
            }
        }
    }

    fn set_ceiling(&mut self, sort: usize, ceiling: Ceiling<'s>) {
        let sort = &mut self.sorts[sort];
        for (host, pods) in self.scene.hosts.iter().zip(&mut sort.per_node) {
            if host.domain(ceiling.key) != Domain::Outside {
                *pods = ceiling.pods.min(*pods);
            }
        }
        sort.ceilings.push(ceiling);
    }

    /// No domain gets more than `maxSkew` above what the smallest one holds.
    ///
    /// That is sure only of Nodes, since a pool at zero is no domain yet, and only if the term counts this sort alone.
    fn spread_ceiling(&self, index: usize, bond: &Bond<'_>, spread: Spread) -> Option<u64> {
        let sort = &self.sorts[index];
        let counts_it_alone =
            || self.sort_of.iter().enumerate().all(|(group, &of)| bond.selects(group) == (of == index));
        // Groups of one sort may still select different domains.
        let is_in_doubt = self.outlook == Outlook::Best && bond.owners.len() > 1;
        if !bond.is_owned_by(sort.group) || !counts_it_alone() || is_in_doubt {
            return None;
        }
        let (selection, outlook) = (&sort.needs.selection, self.outlook);
        let is_domain = |host: &Host<'_>| {
            self.counts_on(host)
                && selection.unmet_key(host, outlook).is_none()
                && (!spread.honors_selection || selection.unmet_selector(host, outlook).is_none())
                && (!spread.honors_taints || sort.needs.untolerated(host, outlook).is_none())
        };
        let (mut named, mut lone_nodes, mut smallest) = (BTreeMap::<&str, u64>::new(), 0_u64, u64::MAX);
        for (host, &per_node) in self.scene.hosts.iter().zip(&sort.per_node).filter(|(host, _)| is_domain(host)) {
            let nodes = self.scene.nodes_of(host);
            match host.domain(bond.term.key) {
                _ if host.pool.origin != Origin::Nodes => return None,
                Domain::Named(value) => {
                    let pods = named.entry(value).or_default();
                    *pods = pods.saturating_add(per_node.saturating_mul(nodes));
                }
                _ => (lone_nodes, smallest) = (lone_nodes + nodes, smallest.min(per_node)),
            }
        }
        let has_enough_domains = lone_nodes + named.len() as u64 >= spread.min_domains;
        let floor = if has_enough_domains { named.into_values().fold(smallest, u64::min) } else { 0 };
        Some(floor.saturating_add(spread.max_skew))
    }
}
