//! Proofs: no packing, however clever, places more pods than these bounds.

use std::collections::{BTreeMap, BTreeSet};

use super::affinity::{AffinityTerm, TermKind};
use super::host::{Domain, Host};
use super::problem::{PodCount, Problem, total};
use crate::kube::Quantity;

/// With more types than this, only the whole set and each single type are tried.
const MOST_POD_TYPES_FOR_SUBSETS: usize = 16;

/// The one domain in which affinity gathers some pods.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum AffinityDomain<'s> {
    /// A single node of this host.
    Node(usize),
    /// The hosts with this value of the key, and those whose value is unknown.
    Domain(Option<&'s str>),
}

/// A set of wanted pods, with the most of them that one node of each host takes.
struct Subset<'p, 's> {
    problem: &'p Problem<'s>,
    wants: &'p [PodCount],
    per_node: Vec<u64>,
}

impl<'s> Problem<'s> {
    /// Any subset that cannot all be placed lowers the bound by what it falls short.
    pub fn most_placed(&self, wants: &[PodCount]) -> u64 {
        let alone: Vec<_> = wants.iter().map(|&want| PodCount { pods: self.most_alone(want), ..want }).collect();
        let sum = total(alone.iter().map(|want| want.pods));
        let with_subset = |subset: Vec<PodCount>| {
            let wanted = total(subset.iter().map(|want| want.pods));
            sum - wanted.saturating_sub(Subset::new(self, &subset).most_placed())
        };
        self.subsets(&alone).into_iter().filter(|subset| subset.len() > 1).map(with_subset).fold(sum, u64::min)
    }

    pub fn most_alone(&self, want: PodCount) -> u64 {
        Subset::new(self, &[want]).most_placed()
    }

    /// The domain that takes most of the pods that a term gathers.
    pub fn gathered_in(&self, term: &AffinityTerm<'_>, wants: &[PodCount]) -> AffinityDomain<'s> {
        let gathered = self.having(wants, |want| term.involves(self.pod_types[want.pod_type].group));
        Subset::new(self, &gathered).best_domain(term.spec.key).1
    }

    fn having(&self, wants: &[PodCount], test: impl Fn(&PodCount) -> bool) -> Vec<PodCount> {
        wants.iter().copied().filter(test).collect()
    }

    /// The sets that are likeliest to be in each other's way.
    fn subsets(&self, wants: &[PodCount]) -> BTreeSet<Vec<PodCount>> {
        let mut subsets = std::iter::once(wants.to_vec()).collect::<BTreeSet<_>>();
        if wants.len() > MOST_POD_TYPES_FOR_SUBSETS {
            return subsets;
        }
        let type_of = |want: &PodCount| &self.pod_types[want.pod_type];
        for pod_type in wants.iter().map(type_of) {
            for &(name, size) in &pod_type.needs.requests {
                subsets.insert(self.having(wants, |other| type_of(other).needs.request(name) >= size));
            }
            let has_no_other_host = |other: &PodCount| {
                type_of(other).per_node.iter().zip(&pod_type.per_node).all(|(&its, &ours)| its == 0 || ours > 0)
            };
            subsets.insert(self.having(wants, has_no_other_host));
            subsets.insert(self.having(wants, |other| type_of(other).needs.shares_port_with(pod_type.needs)));
        }
        for term in &self.terms {
            subsets.insert(self.having(wants, |want| term.involves(type_of(want).group)));
        }
        subsets
    }
}

impl<'p, 's> Subset<'p, 's> {
    fn new(problem: &'p Problem<'s>, wants: &'p [PodCount]) -> Self {
        let mut subset = Self { problem, wants, per_node: Vec::new() };
        subset.per_node =
            problem.candidates.hosts.iter().enumerate().map(|(at, host)| subset.most_on_node(at, host)).collect();
        subset
    }

    fn most_on_node(&self, index: usize, host: &Host<'_>) -> u64 {
        let problem = self.problem;
        let here = |want: &PodCount| PodCount {
            pods: want.pods.min(problem.pod_types[want.pod_type].per_node[index]),
            ..*want
        };
        let fitting: Vec<_> = self.wants.iter().map(here).filter(|want| want.pods > 0).collect();
        if fitting.len() < 2 {
            return fitting.first().map_or(0, |want| want.pods);
        }
        let excludes_rest = |a: &PodCount| {
            fitting.iter().all(|b| a.pod_type == b.pod_type || problem.exclude_each_other(a.pod_type, b.pod_type, host))
        };
        if fitting.len() <= MOST_POD_TYPES_FOR_SUBSETS && fitting.iter().all(excludes_rest) {
            return fitting.iter().map(|want| want.pods).max().unwrap_or_default();
        }
        self.most_by_volume(&fitting, |name| host.room(name, problem.estimate))
    }

    /// As if room were one heap: the smallest pods first, by whichever resource runs out soonest.
    fn most_by_volume(&self, wants: &[PodCount], room: impl Fn(&str) -> Quantity) -> u64 {
        let needs = |want: &PodCount| self.problem.pod_types[want.pod_type].needs;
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
                for limit in &problem.pod_types[only.pod_type].domain_limits {
                    most = most.min(self.most_under_limit(limit.key, limit.pods));
                }
            }
            _ => most = most.min(self.most_by_volume(self.wants, |name| self.room_on(&everywhere, name))),
        }
        for term in &problem.terms {
            let mut groups = self.wants.iter().map(|want| problem.pod_types[want.pod_type].group);
            match term.spec.kind {
                TermKind::AntiAffinity if groups.all(|group| term.is_owned_by(group) && term.selects(group)) => {
                    most = most.min(self.most_under_limit(term.spec.key, 1));
                }
                TermKind::Affinity if groups.all(|group| term.involves(group)) => {
                    most = most.min(self.best_domain(term.spec.key).0);
                }
                _ => {}
            }
        }
        most
    }

    /// Each set of nodes counts as if all its nodes were of its best shape.
    fn by_node_set<T: Ord>(&self, hosts: &[usize], of_host: impl Fn(usize, u64) -> T) -> impl Iterator<Item = T> {
        let all = &self.problem.candidates.hosts;
        let best = move |node_set: &[usize]| {
            node_set.iter().map(|&host| of_host(host, self.problem.nodes_of(&all[host]))).max()
        };
        hosts.chunk_by(|&a, &b| all[a].node_set == all[b].node_set).filter_map(best)
    }

    fn most_on(&self, hosts: &[usize]) -> u64 {
        total(self.by_node_set(hosts, |host, nodes| self.per_node[host].saturating_mul(nodes)))
    }

    fn room_on(&self, hosts: &[usize], name: &str) -> Quantity {
        let Problem { candidates, estimate, .. } = self.problem;
        self.by_node_set(hosts, |host, nodes| candidates.hosts[host].room(name, *estimate) * nodes).sum()
    }

    fn topology(&self, key: &str) -> Topology<'s> {
        let mut topology = Topology::default();
        for (index, host) in
            self.problem.candidates.hosts.iter().enumerate().filter(|&(index, _)| self.per_node[index] > 0)
        {
            match host.domain(key) {
                Domain::Named(value) => topology.named.entry(value).or_default().push(index),
                Domain::EachNode => topology.lone.push(index),
                Domain::Outside => topology.outside.push(index),
            }
        }
        topology
    }

    fn most_under_limit(&self, key: &str, limit: u64) -> u64 {
        let Topology { named, lone, outside } = self.topology(key);
        let on_lone = self.by_node_set(&lone, |host, nodes| self.per_node[host].min(limit).saturating_mul(nodes));
        total(named.values().map(|hosts| self.most_on(hosts).min(limit)).chain(on_lone).chain([self.most_on(&outside)]))
    }

    fn best_domain(&self, key: &str) -> (u64, AffinityDomain<'s>) {
        let Topology { named, lone, outside } = self.topology(key);
        // A host whose value is unknown may turn out to be in any domain.
        let anywhere = self.most_on(&outside);
        let in_named = named
            .iter()
            .map(|(&value, hosts)| (self.most_on(hosts).saturating_add(anywhere), AffinityDomain::Domain(Some(value))));
        let on_one_node = lone.iter().map(|&host| (self.per_node[host], AffinityDomain::Node(host)));
        in_named
            .chain(on_one_node)
            .fold((anywhere, AffinityDomain::Domain(None)), |best, next| if next.0 > best.0 { next } else { best })
    }
}

/// Hosts, by their domain.
#[derive(Default)]
struct Topology<'s> {
    named: BTreeMap<&'s str, Vec<usize>>,
    lone: Vec<usize>,
    outside: Vec<usize>,
}
