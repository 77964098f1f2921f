//! Finds a packing. It fills many like nodes in one step, so its cost does not grow with pods or nodes.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::bonds::Tie;
use super::bound::Home;
use super::host::{Domain, Host, Outlook};
use super::problem::{Problem, Want, total};
use crate::kube::Quantity;
use crate::kube::resource::{CPU, MEMORY};

/// Packing takes time in the square of the sorts of pod.
const MOST_SORTS: usize = 100;

/// Nodes of one host that hold the same pods.
#[derive(Clone, Debug)]
pub(super) struct Bin {
    pub host: usize,
    pub nodes: u64,
    /// On each node.
    pub pods: Vec<Want>,
}

#[derive(Debug, Default)]
pub(super) struct Packing {
    pub bins: Vec<Bin>,
    /// By sort.
    pub placed: Vec<u64>,
}

impl Packing {
    pub fn total(&self) -> u64 {
        total(self.placed.iter().copied())
    }
}

impl Problem<'_> {
    pub fn can_be_packed(&self) -> bool {
        self.sorts.len() <= MOST_SORTS
    }

    /// The best of a few orders. It stops at the first that places `enough`.
    pub fn pack(&self, wants: &[Want], enough: u64) -> Packing {
        if wants.len() < 2 {
            return Packer::new(self, wants).run(wants);
        }
        // How many nodes a sort can use, and how many pods they hold.
        let reach = |want: &Want| {
            let hosts = self.scene.hosts.iter().zip(&self.sorts[want.sort].per_node).filter(|&(_, &pods)| pods > 0);
            hosts.fold((0_u64, 0_u64), |(nodes, pods), (host, per_node)| {
                let more = self.nodes_of(host).min(u32::MAX.into());
                (nodes.saturating_add(more), pods.saturating_add(more.saturating_mul(*per_node)))
            })
        };
        let hardest_first = |_, pods| (pods, 0);
        let choosiest_first = |nodes, pods| (nodes, pods);
        let easiest_first = |_, pods| (u64::MAX - pods, 0);
        let mut best = Packing::default();
        for rank in [hardest_first, choosiest_first, easiest_first] as [fn(u64, u64) -> (u64, u64); 3] {
            let mut order = wants.to_vec();
            order.sort_by_cached_key(|want| {
                let (nodes, pods) = reach(want);
                rank(nodes, pods)
            });
            let packing = Packer::new(self, wants).run(&order);
            if best.placed.is_empty() || packing.total() > best.total() {
                best = packing;
            }
            if best.total() >= enough {
                break;
            }
        }
        best
    }

    /// What one node of a bin has left of a resource.
    pub fn left_in(&self, bin: &Bin, name: &str) -> Quantity {
        let used = bin.pods.iter().map(|want| self.sorts[want.sort].needs.request(name) * want.pods).sum();
        self.scene.hosts[bin.host].room(name, self.outlook) - used
    }
}

struct Packer<'p, 's> {
    problem: &'p Problem<'s>,
    packing: Packing,
    /// By stock: nodes not yet in a bin.
    unused: Vec<u64>,
    /// Pods so far, by topology key, domain and sort.
    in_domain: BTreeMap<(&'s str, &'s str, usize), u64>,
    /// By bond, for those that gather pods. For a home on one node, the bin of that node.
    homes: Vec<Option<(Home<'s>, usize)>>,
}

impl<'p, 's> Packer<'p, 's> {
    fn new(problem: &'p Problem<'s>, wants: &[Want]) -> Self {
        let packing = Packing { bins: Vec::new(), placed: vec![0; problem.sorts.len()] };
        let unused = problem.scene.stocks.clone();
        let mut packer = Self { problem, packing, unused, in_domain: BTreeMap::new(), homes: Vec::new() };
        for bond in &problem.bonds {
            let home = (bond.term.tie == Tie::Together).then(|| problem.home(bond, wants));
            let bin = match home {
                Some(Home::Node(host)) => packer.reserve_node(host),
                _ => 0,
            };
            packer.homes.push(home.map(|home| (home, bin)));
        }
        packer
    }

    /// A bin of one node is never split, so its index lasts.
    fn reserve_node(&mut self, host: usize) -> usize {
        let bins = &mut self.packing.bins;
        bins.iter().position(|bin| bin.host == host).unwrap_or_else(|| {
            let unused = &mut self.unused[self.problem.scene.hosts[host].stock];
            let nodes = (*unused).min(1);
            *unused -= nodes;
            bins.push(Bin { host, nodes, pods: Vec::new() });
            bins.len() - 1
        })
    }

    fn run(mut self, order: &[Want]) -> Packing {
        for (position, &want) in order.iter().enumerate() {
            for bin in 0..self.packing.bins.len() {
                self.fill(bin, want);
            }
            for host in self.hosts_in_order(want, &order[position + 1..]) {
                self.open(host, want);
            }
        }
        self.packing.bins.retain(|bin| !bin.pods.is_empty());
        self.packing
    }

    fn still_wanted(&self, want: Want) -> u64 {
        want.pods - self.packing.placed[want.sort]
    }

    /// Spares accelerators that the pods would not use and hosts that later pods need; then the least hardware.
    fn hosts_in_order(&self, want: Want, later: &[Want]) -> Vec<usize> {
        let Problem { scene, sorts, outlook, .. } = self.problem;
        let (sort, wanted) = (&sorts[want.sort], self.still_wanted(want));
        let mut hosts: Vec<_> = (0..scene.hosts.len()).filter(|&host| wanted > 0 && sort.per_node[host] > 0).collect();
        hosts.sort_by_cached_key(|&index| {
            let (host, per_node) = (&scene.hosts[index], sort.per_node[index]);
            let mut accelerators = host.accelerators().peekable();
            let idles =
                accelerators.peek().is_some() && accelerators.all(|(name, _)| sort.needs.request(name).is_zero());
            let rivals = later.iter().filter(|other| sorts[other.sort].per_node[index] > 0).count();
            let nodes = wanted.div_ceil(per_node).min(self.problem.nodes_of(host));
            let hardware = [CPU, MEMORY].map(|name| host.room(name, *outlook) * nodes);
            (host.is_unseen, idles, rivals, Reverse(wanted.min(nodes.saturating_mul(per_node))), hardware)
        });
        hosts
    }

    /// Puts pods on nodes that hold none yet.
    fn open(&mut self, index: usize, want: Want) {
        let host = &self.problem.scene.hosts[index];
        let pods = self.still_wanted(want).min(self.allowance(want.sort, host, None));
        if pods == 0 {
            return;
        }
        let needed = pods.div_ceil(self.problem.sorts[want.sort].per_node[index]);
        let nodes = needed.min(self.unused[host.stock]).min(self.nodes_within_limits(host));
        if nodes > 0 {
            self.unused[host.stock] -= nodes;
            self.packing.bins.push(Bin { host: index, nodes, pods: Vec::new() });
            self.fill(self.packing.bins.len() - 1, want);
        }
    }

    fn nodes_within_limits(&self, host: &Host<'_>) -> u64 {
        let spent = |name: &str| {
            let hosts = self.packing.bins.iter().map(|bin| (&self.problem.scene.hosts[bin.host], bin.nodes));
            let of_pool = hosts.filter(|(other, _)| other.stock == host.stock);
            of_pool.filter_map(|(other, nodes)| Some(*other.shape.capacity.get(name)? * nodes)).sum()
        };
        if self.problem.outlook == Outlook::Best { u64::MAX } else { host.nodes_within_limits(spent) }
    }

    /// Fills a bin's nodes one after the other. That leaves full nodes, one part-filled node and untouched nodes.
    fn fill(&mut self, index: usize, want: Want) {
        let wanted = self.still_wanted(want);
        let bin = &self.packing.bins[index];
        let per_node = if wanted > 0 { self.room_in(bin, want.sort) } else { 0 };
        if per_node == 0 {
            return;
        }
        let host = &self.problem.scene.hosts[bin.host];
        let pods = wanted.min(self.allowance(want.sort, host, Some(index))).min(per_node.saturating_mul(bin.nodes));
        if pods == 0 {
            return;
        }
        let (full, rest) = (pods / per_node, pods % per_node);
        let parts = [(full, per_node), (rest.min(1), rest), (bin.nodes - full - rest.min(1), 0)];
        let before = bin.clone();
        let mut parts = parts.into_iter().filter(|&(nodes, _)| nodes > 0).map(|(nodes, pods)| {
            let added = (pods > 0).then_some(Want { pods, ..want });
            Bin { host: before.host, nodes, pods: before.pods.iter().copied().chain(added).collect() }
        });
        if let Some(first) = parts.next() {
            self.packing.bins[index] = first;
        }
        self.packing.bins.extend(parts);
        self.record(want.sort, host, pods);
    }

    fn record(&mut self, sort: usize, host: &Host<'s>, pods: u64) {
        self.packing.placed[sort] += pods;
        let mut keys: Vec<_> = self.problem.bonds.iter().map(|bond| bond.term.key).collect();
        keys.sort();
        keys.dedup();
        for key in keys {
            if let Domain::Named(value) = host.domain(key) {
                *self.in_domain.entry((key, value, sort)).or_default() += pods;
            }
        }
    }

    /// How many more pods of a sort one node of a bin takes.
    fn room_in(&self, bin: &Bin, sort: usize) -> u64 {
        let problem = self.problem;
        let by_room = || {
            let requests = problem.sorts[sort].needs.requests.iter();
            requests.map(|&(name, amount)| problem.left_in(bin, name).holds(amount)).min().unwrap_or(u64::MAX)
        };
        let host = &problem.scene.hosts[bin.host];
        match problem.sorts[sort].per_node[bin.host] {
            0 => 0,
            _ if bin.pods.iter().any(|other| problem.exclude_each_other(sort, other.sort, host)) => 0,
            on_empty_node => on_empty_node.min(by_room()),
        }
    }

    /// How many more pods of a sort the domains of a host take.
    fn allowance(&self, index: usize, host: &Host<'s>, bin: Option<usize>) -> u64 {
        let (problem, sort) = (self.problem, &self.problem.sorts[index]);
        let residents = |key| {
            let value = if let Domain::Named(value) = host.domain(key) { Some(value) } else { None };
            value.into_iter().flat_map(move |value| self.in_domain.range((key, value, 0)..=(key, value, usize::MAX)))
        };
        for (bond, home) in problem.bonds.iter().zip(&self.homes).filter(|(bond, _)| bond.involves(sort.group)) {
            let key = bond.term.key;
            let is_barred = match *home {
                Some((Home::Node(_), reserved)) => bin != Some(reserved),
                Some((Home::Domain(value), _)) => match host.domain(key) {
                    Domain::Named(own) => value != Some(own),
                    Domain::EachNode => true,
                    Domain::Outside => false,
                },
                None => {
                    residents(key).any(|(&(.., other), _)| problem.apart_keys(index, other).any(|apart| apart == key))
                }
            };
            if is_barred {
                return 0;
            }
        }
        let under_ceilings = sort.ceilings.iter().filter_map(|ceiling| {
            let Domain::Named(value) = host.domain(ceiling.key) else { return None };
            Some(
                ceiling
                    .pods
                    .saturating_sub(self.in_domain.get(&(ceiling.key, value, index)).copied().unwrap_or_default()),
            )
        });
        under_ceilings.min().unwrap_or(u64::MAX)
    }
}
