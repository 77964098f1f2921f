//! A workload and the nodes it may run on, with those nodes divided no further than it can tell them apart.

use std::collections::{BTreeMap, BTreeSet};

use super::affinity::AffinityTerms;
use super::host::{Host, SHARING_LABELS};
use super::needs::PodRequirements;
use crate::catalog;
use crate::cluster::labels::{INSTANCE_TYPE, OLD_INSTANCE_TYPE};
use crate::cluster::{Cluster, Label, Pool, Shape};

/// More values than this are not worth a host each.
const MOST_PINNED_VALUES: usize = 16;

pub(super) struct Candidates<'s> {
    /// By group.
    pub needs: &'s [PodRequirements<'s>],
    pub terms: &'s AffinityTerms<'s>,
    /// Those of one set of nodes lie side by side.
    pub hosts: Vec<Host<'s>>,
    /// Counts of nodes.
    pub node_counts: Vec<u64>,
    pub has_known_pools: bool,
}

/// The pools that say where these pods can run.
fn known_pools<'c>(needs: &[PodRequirements<'_>], cluster: &'c Cluster) -> &'c [Pool] {
    if needs.iter().any(|needs| needs.leaves_known_nodes) { &[] } else { &cluster.fleet.pools }
}

/// Nodes that we were not told of: any number, of each machine type that the pods name, and of any other.
pub(super) fn unseen_pool(needs: &[PodRequirements<'_>], cluster: &Cluster) -> Option<Pool> {
    if !cluster.fleet.has_unseen_nodes && !known_pools(needs, cluster).is_empty() {
        return None;
    }
    let named: BTreeSet<_> = named_machines(needs).collect();
    let known = named.iter().filter_map(|name| catalog::find(name).filter(|machine| machine.name == *name));
    let mut shapes: Vec<_> = known.map(|machine| Shape::of_machine(&machine)).collect();
    let others = Label::AnyBut(shapes.iter().filter_map(|shape| shape.machine.clone()).collect());
    shapes.push(Shape { labels: [(INSTANCE_TYPE.to_owned(), others)].into(), ..Shape::default() });
    Some(Pool { shapes, ..Pool::default() })
}

fn named_machines<'a>(needs: &[PodRequirements<'a>]) -> impl Iterator<Item = &'a str> {
    let requirements = needs.iter().flat_map(|needs| needs.selection.requirements());
    let on_type = requirements.filter(|one| matches!(one.key, INSTANCE_TYPE | OLD_INSTANCE_TYPE) && one.is_closed());
    on_type.flat_map(|requirement| requirement.values())
}

impl<'s> Candidates<'s> {
    pub fn new(
        needs: &'s [PodRequirements<'s>],
        terms: &'s AffinityTerms<'s>,
        cluster: &'s Cluster,
        unseen: Option<&'s Pool>,
    ) -> Self {
        let (fleet, pools) = (&cluster.fleet, known_pools(needs, cluster));
        let mut candidates =
            Self { needs, terms, hosts: Vec::new(), node_counts: Vec::new(), has_known_pools: !pools.is_empty() };
        let distinctions = Distinctions::new(needs, terms);
        let shares_gpus =
            cluster.assumptions.shares_gpus || SHARING_LABELS.iter().any(|key| distinctions.0.contains_key(key));
        let pools = pools.iter().map(|pool| (pool, false)).chain(unseen.map(|pool| (pool, true)));
        for (pool, is_unseen) in pools.filter(|(pool, _)| pool.max_nodes != Some(0)) {
            let shares_gpus = shares_gpus || SHARING_LABELS.iter().any(|key| pool.labels.contains_key(*key));
            let pins = pins(pool, terms);
            for (row, nodes) in distinctions.divide(pool) {
                let (node_set, provider) = (candidates.node_counts.len(), fleet.provider);
                candidates.node_counts.push(nodes);
                for shape in &pool.shapes {
                    let host = |&pinned| Host { pool, shape, node_set, row, pinned, is_unseen, shares_gpus, provider };
                    candidates.hosts.extend(pins.iter().map(host));
                }
            }
        }
        candidates
    }

    pub fn nodes_of(&self, host: &Host<'_>) -> u64 {
        self.node_counts[host.node_set]
    }
}

/// A pool that spans zones gives a host for each, if the pods care about zones.
fn pins<'s>(pool: &'s Pool, terms: &AffinityTerms<'s>) -> Vec<Option<(&'s str, &'s str)>> {
    let spanned = terms.list.iter().find_map(|term| match pool.labels.get(term.spec.key)? {
        Label::OneOf(values) if values.len() <= MOST_PINNED_VALUES => Some((term.spec.key, values)),
        _ => None,
    });
    spanned.map_or(vec![None], |(key, values)| values.iter().map(|value| Some((key, value.as_str()))).collect())
}

/// For each label key that the pods look at, which of its values they can tell from the rest.
struct Distinctions<'s>(BTreeMap<&'s str, Distinction<'s>>);

#[derive(Default)]
struct Distinction<'s> {
    named: BTreeSet<&'s str>,
    is_compared: bool,
    is_topology: bool,
}

impl<'s> Distinctions<'s> {
    fn new(needs: &[PodRequirements<'s>], terms: &AffinityTerms<'s>) -> Self {
        let mut by_key = BTreeMap::<_, Distinction<'_>>::new();
        for requirement in needs.iter().flat_map(|needs| needs.selection.requirements()) {
            let distinction = by_key.entry(requirement.key).or_default();
            distinction.named.extend(requirement.values());
            distinction.is_compared |= requirement.compares();
        }
        for term in &terms.list {
            by_key.entry(term.spec.key).or_default().is_topology = true;
        }
        Self(by_key)
    }

    /// The sets of a pool's nodes that look alike: one row of the roster and a count for each.
    fn divide(&self, pool: &Pool) -> Vec<(usize, u64)> {
        let columns = pool.roster.keys.iter().enumerate().filter_map(|(column, own)| {
            let distinction = self.0.get(own.key.as_str())?;
            // Where each node is a domain of its own, which one it is makes no difference.
            let tells_all = distinction.is_compared || (distinction.is_topology && !own.is_unique);
            (tells_all || !distinction.named.is_empty()).then_some((column, tells_all, &distinction.named))
        });
        let columns: Vec<_> = columns.collect();
        if columns.is_empty() {
            return vec![(0, pool.max_nodes.unwrap_or(u64::MAX))];
        }
        let mut sets = BTreeMap::<Vec<Option<&str>>, (usize, u64)>::new();
        for (index, row) in pool.roster.rows.iter().enumerate() {
            let looks = columns.iter().map(|&(column, tells_all, named)| {
                row.get(column).map(String::as_str).filter(|value| tells_all || named.contains(value))
            });
            sets.entry(looks.collect()).or_insert((index, 0)).1 += 1;
        }
        sets.into_values().collect()
    }
}
