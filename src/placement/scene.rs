//! A workload and the nodes it may run on, with those nodes divided no further than it can tell them apart.

use std::collections::{BTreeMap, BTreeSet};

use super::bonds::Bonds;
use super::host::{Host, SHARING_LABELS};
use super::needs::Needs;
use crate::catalog;
use crate::cluster::labels::{INSTANCE_TYPE, OLD_INSTANCE_TYPE};
use crate::cluster::{Cluster, Label, Pool, Shape};

/// More values than this are not worth a host each.
const MOST_PINNED_VALUES: usize = 16;

pub(super) struct Scene<'s> {
    /// By group.
    pub needs: &'s [Needs<'s>],
    pub bonds: &'s Bonds<'s>,
    /// Those of one stock lie side by side.
    pub hosts: Vec<Host<'s>>,
    /// Counts of nodes.
    pub stocks: Vec<u64>,
    pub has_known_pools: bool,
}

/// Nodes that we were not told of: any number, of each machine type that the pods name, and of any other.
pub(super) fn unseen_pool(needs: &[Needs<'_>], cluster: &Cluster) -> Option<Pool> {
    if !cluster.fleet.has_unseen_nodes && !cluster.fleet.pools.is_empty() {
        return None;
    }
    let named: BTreeSet<_> = named_machines(needs).collect();
    let known = named.iter().filter_map(|name| catalog::find(name).filter(|machine| machine.name == *name));
    let mut shapes: Vec<_> = known.map(|machine| Shape::of_machine(&machine)).collect();
    let others = Label::AnyBut(shapes.iter().filter_map(|shape| shape.machine.clone()).collect());
    shapes.push(Shape { labels: [(INSTANCE_TYPE.to_owned(), others)].into(), ..Shape::default() });
    Some(Pool { shapes, ..Pool::default() })
}

fn named_machines<'a>(needs: &[Needs<'a>]) -> impl Iterator<Item = &'a str> {
    let requirements = needs.iter().flat_map(|needs| needs.selection.requirements());
    let on_type = requirements.filter(|one| matches!(one.key, INSTANCE_TYPE | OLD_INSTANCE_TYPE) && one.is_closed());
    on_type.flat_map(|requirement| requirement.values())
}

impl<'s> Scene<'s> {
    pub fn new(needs: &'s [Needs<'s>], bonds: &'s Bonds<'s>, cluster: &'s Cluster, unseen: Option<&'s Pool>) -> Self {
        let fleet = &cluster.fleet;
        let mut scene =
            Self { needs, bonds, hosts: Vec::new(), stocks: Vec::new(), has_known_pools: !fleet.pools.is_empty() };
        let distinctions = Distinctions::new(needs, bonds);
        let shares_gpus =
            cluster.assumptions.shares_gpus || SHARING_LABELS.iter().any(|key| distinctions.0.contains_key(key));
        let pools = fleet.pools.iter().map(|pool| (pool, false)).chain(unseen.map(|pool| (pool, true)));
        for (pool, is_unseen) in pools.filter(|(pool, _)| pool.max_nodes != Some(0)) {
            let shares_gpus = shares_gpus || SHARING_LABELS.iter().any(|key| pool.labels.contains_key(*key));
            let pins = pins(pool, bonds);
            for (row, nodes) in distinctions.divide(pool) {
                let (stock, provider) = (scene.stocks.len(), fleet.provider);
                scene.stocks.push(nodes);
                for shape in &pool.shapes {
                    let host = |&pinned| Host { pool, shape, stock, row, pinned, is_unseen, shares_gpus, provider };
                    scene.hosts.extend(pins.iter().map(host));
                }
            }
        }
        scene
    }

    pub fn nodes_of(&self, host: &Host<'_>) -> u64 {
        self.stocks[host.stock]
    }
}

/// A pool that spans zones gives a host for each, if the pods care about zones.
fn pins<'s>(pool: &'s Pool, bonds: &Bonds<'s>) -> Vec<Option<(&'s str, &'s str)>> {
    let spanned = bonds.list.iter().find_map(|bond| match pool.labels.get(bond.term.key)? {
        Label::OneOf(values) if values.len() <= MOST_PINNED_VALUES => Some((bond.term.key, values)),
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
    fn new(needs: &[Needs<'s>], bonds: &Bonds<'s>) -> Self {
        let mut by_key = BTreeMap::<_, Distinction<'_>>::new();
        for requirement in needs.iter().flat_map(|needs| needs.selection.requirements()) {
            let distinction = by_key.entry(requirement.key).or_default();
            distinction.named.extend(requirement.values());
            distinction.is_compared |= requirement.compares();
        }
        for bond in &bonds.list {
            by_key.entry(bond.term.key).or_default().is_topology = true;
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
