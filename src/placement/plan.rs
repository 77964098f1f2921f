//! A placement as `plan` shows it. These types are part of its JSON contract.

use std::collections::BTreeMap;

use serde::Serialize;

use super::host::Outlook;
use super::pack::Bin;
use super::problem::{Problem, total};
use super::scene::Scene;
use crate::cluster::Supply;
use crate::kube::{Quantity, resource};
use crate::order::Gather;
use crate::workload::Workload;

/// A JavaScript number holds no larger count exactly.
const LARGEST_COUNT: u64 = (1 << 53) - 1;

/// One way to place a job's pods on the empty cluster, with every pool at its largest.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct PlacementPlan {
    /// All its pods are placed.
    pub fits: bool,
    pub placed: u64,
    /// Those that take any pod.
    pub pools: Vec<PoolPlan>,
    pub unplaced: Vec<UnplacedPods>,
    /// An autoscaler may add nodes that are in no known pool.
    pub nodes_may_be_added: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify), tsify(hashmap_as_object))]
#[serde(rename_all = "camelCase")]
pub struct PoolPlan {
    pub name: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub machine_type: Option<String>,
    /// How many of its nodes hold the pods.
    pub nodes: u64,
    /// By role.
    pub pods: BTreeMap<String, u64>,
    /// The CPU, memory and accelerators left over on those nodes, in all.
    pub idle: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct UnplacedPods {
    pub role: String,
    pub pods: u64,
    pub reason: String,
}

/// Hands the placed pods of each sort out to its groups, in the order that they are written.
struct Ledger {
    /// By group.
    waiting: Vec<u64>,
    /// By sort: its groups that still wait, last first.
    queues: Vec<Vec<usize>>,
}

impl PlacementPlan {
    pub(super) fn new<'s>(workload: &Workload<'_>, scene: &'s Scene<'s>) -> Option<Self> {
        let problem = Some(Problem::new(scene, Outlook::Likely)).filter(Problem::can_be_packed)?;
        let mut ledger = Ledger::new(workload, &problem);
        let wants = problem.wants(ledger.waiting.iter().copied().enumerate());
        let packing = problem.pack(&wants, workload.total_pods());

        let mut by_pool = BTreeMap::<_, Vec<&Bin>>::new();
        for bin in &packing.bins {
            let host = &scene.hosts[bin.host];
            by_pool.entry((&host.pool.name, &host.shape.machine)).or_default().push(bin);
        }
        let pools = by_pool.into_iter().map(|((name, machine), bins)| PoolPlan {
            name: name.clone(),
            machine_type: machine.clone(),
            nodes: total(bins.iter().map(|bin| bin.nodes)).min(LARGEST_COUNT),
            pods: ledger.hand_out(&bins, workload),
            idle: idle(&problem, &bins),
        });
        let pools = pools.collect();

        let unplaced = ledger.waiting.iter().enumerate().filter(|&(_, &pods)| pods > 0).map(|(group, &pods)| {
            let reason = match problem.fits_somewhere(group) {
                true => format!("no room is left: {}", problem.why_crowded(problem.sort_of[group], &wants)),
                false => problem.reasons(group).map_or("the cluster has no nodes".to_owned(), |why| why.to_string()),
            };
            UnplacedPods { role: workload.groups[group].role.to_owned(), pods: pods.min(LARGEST_COUNT), reason }
        });
        let unplaced: Vec<_> = unplaced.collect();
        Some(Self {
            fits: unplaced.is_empty(),
            placed: packing.total().min(LARGEST_COUNT),
            pools,
            unplaced,
            nodes_may_be_added: scene.hosts.iter().any(|host| host.is_unseen),
        })
    }
}

impl Ledger {
    fn new(workload: &Workload<'_>, problem: &Problem<'_>) -> Self {
        let waiting: Vec<_> = workload.groups.iter().map(|group| group.replicas.now).collect();
        let mut queues = vec![Vec::new(); problem.sorts.len()];
        for (group, &sort) in problem.sort_of.iter().enumerate().rev().filter(|&(group, _)| waiting[group] > 0) {
            queues[sort].push(group);
        }
        Self { waiting, queues }
    }

    fn hand_out(&mut self, bins: &[&Bin], workload: &Workload<'_>) -> BTreeMap<String, u64> {
        let mut by_role = BTreeMap::<String, u64>::new();
        for (want, nodes) in bins.iter().flat_map(|bin| bin.pods.iter().map(|want| (want, bin.nodes))) {
            let (queue, mut left) = (&mut self.queues[want.sort], want.pods.saturating_mul(nodes));
            while let Some(&group) = queue.last().filter(|_| left > 0) {
                let pods = left.min(self.waiting[group]);
                left -= pods;
                self.waiting[group] -= pods;
                if self.waiting[group] == 0 {
                    queue.pop();
                }
                let of_role = by_role.entry(workload.groups[group].role.to_owned()).or_default();
                *of_role = of_role.saturating_add(pods).min(LARGEST_COUNT);
            }
        }
        by_role
    }
}

fn idle(problem: &Problem<'_>, bins: &[&Bin]) -> BTreeMap<String, String> {
    let mut idle = BTreeMap::<&str, Quantity>::new();
    for bin in bins {
        let host = &problem.scene.hosts[bin.host];
        let is_asked = |name| bin.pods.iter().any(|want| problem.sorts[want.sort].needs.request(name).is_positive());
        // Neuron devices and cores are the same hardware, so the one that the pods do not count by is not idle.
        let uses_neuron = host.accelerators().any(|(name, _)| resource::is_neuron(name) && is_asked(name));
        let devices = host.accelerators().map(|(name, _)| name);
        let devices = devices.filter(|&name| !(uses_neuron && resource::is_neuron(name)) || is_asked(name));
        for name in [resource::CPU, resource::MEMORY].into_iter().chain(devices) {
            if host.supply(name) != Supply::UNKNOWN {
                *idle.entry(name).or_default() += problem.left_in(bin, name) * bin.nodes;
            }
        }
    }
    idle.into_iter().map(|(name, amount)| (name.to_owned(), amount.canonical(resource::is_bytes(name)))).gather()
}
