//! Proofs: no packing, however clever, places more pods than these bounds.

use std::collections::{BTreeMap, BTreeSet};

use super::bonds::{Bond, Tie};
use super::host::{Domain, Host};
use super::problem::{Problem, Want, total};
use crate::kube::Quantity;

/// With more sorts than this, only the whole set and each single sort are tried.
const MOST_SORTS_FOR_SUBSETS: usize = 16;

/// The one domain in which affinity gathers some pods.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Home<'s> {
    /// A single node of this host.
    Node(usize),
    /// The hosts with this value of the key, and those whose value is unknown.
    Domain(Option<&'s str>),
}

/// A set of wanted pods, with the most of them that one node of each host takes.
struct Subset<'p, 's> {
    problem: &'p Problem<'s>,
    wants: &'p [Want],
    per_node: Vec<u64>,
}

impl<'s> Problem<'s> {
    /// Any subset that cannot all be placed lowers the bound by what it falls short.
    pub fn most_placed(&self, wants: &[Want]) -> u64 {
        let alone: Vec<_> = wants.iter().map(|&want| Want { pods: self.most_alone(want), ..want }).collect();
        let sum = total(alone.iter().map(|want| want.pods));
        let with_subset = |subset: Vec<Want>| {
            let wanted = total(subset.iter().map(|want| want.pods));
            sum - wanted.saturating_sub(Subset::new(self, &subset).most_placed())
        };
        self.subsets(&alone).into_iter().filter(|subset| subset.len() > 1).map(with_subset).fold(sum, u64::min)
    }

    pub fn most_alone(&self, want: Want) -> u64 {
        Subset::new(self, &[want]).most_placed()
    }

    /// The domain that takes most of the pods that a bond gathers.
    pub fn home(&self, bond: &Bond<'_>, wants: &[Want]) -> Home<'s> {
        let gathered = self.having(wants, |want| bond.involves(self.sorts[want.sort].group));
        Subset::new(self, &gathered).best_home(bond.term.key).1
    }

    fn having(&self, wants: &[Want], test: impl Fn(&Want) -> bool) -> Vec<Want> {
        wants.iter().copied().filter(test).collect()
    }

    /// The sets that are likeliest to be in each other's way.
    fn subsets(&self, wants: &[Want]) -> BTreeSet<Vec<Want>> {
        let mut subsets = std::iter::once(wants.to_vec()).collect::<BTreeSet<_>>();
        if wants.len() > MOST_SORTS_FOR_SUBSETS {
            return subsets;
        }
        let sort_of = |want: &Want| &self.sorts[want.sort];
        for sort in wants.iter().map(sort_of) {
            for &(name, size) in &sort.needs.requests {
                subsets.insert(self.having(wants, |other| sort_of(other).needs.request(name) >= size));
            }
            let has_no_other_host = |other: &Want| {
                sort_of(other).per_node.iter().zip(&sort.per_node).all(|(&its, &ours)| its == 0 || ours > 0)
            };
            subsets.insert(self.having(wants, has_no_other_host));
            subsets.insert(self.having(wants, |other| sort_of(other).needs.shares_port_with(sort.needs)));
        }
        for bond in &self.bonds {
            subsets.insert(self.having(wants, |want| bond.involves(sort_of(want).group)));
        }
        subsets
    }
}

impl<'p, 's> Subset<'p, 's> {
    fn new(problem: &'p Problem<'s>, wants: &'p [Want]) -> Self {
        let mut subset = Self { problem, wants, per_node: Vec::new() };
        subset.per_node =
            problem.scene.hosts.iter().enumerate().map(|(at, host)| subset.most_on_node(at, host)).collect();
        subset
    }

    fn most_on_node(&self, index: usize, host: &Host<'_>) -> u64 {
        let problem = self.problem;
        let here = |want: &Want| Want { pods: want.pods.min(problem.sorts[want.sort].per_node[index]), ..*want };
        let fitting: Vec<_> = self.wants.iter().map(here).filter(|want| want.pods > 0).collect();
        if fitting.len() < 2 {
            return fitting.first().map_or(0, |want| want.pods);
        }
        let excludes_rest =
            |a: &Want| fitting.iter().all(|b| a.sort == b.sort || problem.exclude_each_other(a.sort, b.sort, host));
        if fitting.len() <= MOST_SORTS_FOR_SUBSETS && fitting.iter().all(excludes_rest) {
            return fitting.iter().map(|want| want.pods).max().unwrap_or_default();
        }
        self.most_by_volume(&fitting, |name| host.room(name, problem.outlook))
    }

    /// As if room were one heap: the smallest pods first, by whichever resource runs out soonest.
    fn most_by_volume(&self, wants: &[Want], room: impl Fn(&str) -> Quantity) -> u64 {
        let needs = |want: &Want| self.problem.sorts[want.sort].needs;
        let names: BTreeSet<_> = wants.iter().flat_map(|want| &needs(want).requests).map(|&(name, _)| name).collect();
        let by_resource = |name| {
            let mut sizes: Vec<_> = wants.iter().map(|want| (needs(want).request(name), want.pods)).collect();
            sizes.sort();
            let mut left = room(name);
            total(sizes.into_iter().map(|(size, pods)| {
                let taken = pods.min(left.holds(size));
                left = left - size * taken;
                taken
            }))
        };
        names.into_iter().map(by_resource).min().unwrap_or_default()
    }

    fn most_placed(&self) -> u64 {
        let problem = self.problem;
        let everywhere: Vec<_> = (0..self.per_node.len()).filter(|&host| self.per_node[host] > 0).collect();
        let mut most = total(self.wants.iter().map(|want| want.pods)).min(self.most_on(&everywhere));
        match self.wants {
            [only] => {
                for ceiling in &problem.sorts[only.sort].ceilings {
                    most = most.min(self.most_under_ceiling(ceiling.key, ceiling.pods));
                }
            }
            _ => most = most.min(self.most_by_volume(self.wants, |name| self.room_on(&everywhere, name))),
        }
        for bond in &problem.bonds {
            let mut groups = self.wants.iter().map(|want| problem.sorts[want.sort].group);
            match bond.term.tie {
                Tie::Apart if groups.all(|group| bond.is_owned_by(group) && bond.selects(group)) => {
                    most = most.min(self.most_under_ceiling(bond.term.key, 1));
                }
                Tie::Together if groups.all(|group| bond.involves(group)) => {
                    most = most.min(self.best_home(bond.term.key).0);
                }
                _ => {}
            }
        }
        most
    }

    /// Each stock counts as if all its nodes were of its best shape.
    fn by_stock<T: Ord>(&self, hosts: &[usize], of_host: impl Fn(usize, u64) -> T) -> impl Iterator<Item = T> {
        let all = &self.problem.scene.hosts;
        let best =
            move |stock: &[usize]| stock.iter().map(|&host| of_host(host, self.problem.nodes_of(&all[host]))).max();
        hosts.chunk_by(|&a, &b| all[a].stock == all[b].stock).filter_map(best)
    }

    fn most_on(&self, hosts: &[usize]) -> u64 {
        total(self.by_stock(hosts, |host, nodes| self.per_node[host].saturating_mul(nodes)))
    }

    fn room_on(&self, hosts: &[usize], name: &str) -> Quantity {
        let Problem { scene, outlook, .. } = self.problem;
        self.by_stock(hosts, |host, nodes| scene.hosts[host].room(name, *outlook) * nodes).sum()
    }

    fn topology(&self, key: &str) -> Topology<'s> {
        let mut topology = Topology::default();
        for (index, host) in self.problem.scene.hosts.iter().enumerate().filter(|&(index, _)| self.per_node[index] > 0)
        {
            match host.domain(key) {
                Domain::Named(value) => topology.named.entry(value).or_default().push(index),
                Domain::EachNode => topology.lone.push(index),
                Domain::Outside => topology.outside.push(index),
            }
        }
        topology
    }

    fn most_under_ceiling(&self, key: &str, ceiling: u64) -> u64 {
        let Topology { named, lone, outside } = self.topology(key);
        let on_lone = self.by_stock(&lone, |host, nodes| self.per_node[host].min(ceiling).saturating_mul(nodes));
        total(
            named.values().map(|hosts| self.most_on(hosts).min(ceiling)).chain(on_lone).chain([self.most_on(&outside)]),
        )
    }

    fn best_home(&self, key: &str) -> (u64, Home<'s>) {
        let Topology { named, lone, outside } = self.topology(key);
        // A host whose value is unknown may turn out to be in any domain.
        let anywhere = self.most_on(&outside);
        let in_named = named
            .iter()
            .map(|(&value, hosts)| (self.most_on(hosts).saturating_add(anywhere), Home::Domain(Some(value))));
        let on_one_node = lone.iter().map(|&host| (self.per_node[host], Home::Node(host)));
        in_named
            .chain(on_one_node)
            .fold((anywhere, Home::Domain(None)), |best, next| if next.0 > best.0 { next } else { best })
    }
}

/// Hosts, by their domain.
#[derive(Default)]
struct Topology<'s> {
    named: BTreeMap<&'s str, Vec<usize>>,
    lone: Vec<usize>,
    outside: Vec<usize>,
}
