//! Pods that fit one by one, but not all at once.

use std::collections::BTreeMap;

use super::bonds::Tie;
use super::host::Domain;
use super::problem::{Problem, Want, total};
use super::reason::name_of;
use super::words::plain;
use crate::diagnostic::words::{count, quote};
use crate::kube::resource;

const MOST_POOLS_SHOWN: usize = 4;

#[derive(Clone, Debug)]
pub struct Crowding {
    /// The group that lacks room most.
    pub group: usize,
    pub wanted: u64,
    /// How many of them fit.
    pub room: u64,
    /// "gpu-a100: 3 nodes, 1 pod each by nvidia.com/gpu"
    pub why: String,
}

impl Problem<'_> {
    /// `placed` counts by sort what a packing of `by_group` placed.
    pub(super) fn crowding(
        &self,
        by_group: &[(usize, u64)],
        placed: &[u64],
        wanted: u64,
        room: u64,
    ) -> Option<Crowding> {
        let wants = self.wants(by_group.iter().copied());
        let sort = wants.iter().max_by_key(|want| want.pods.saturating_sub(placed[want.sort]))?.sort;
        let of_sort = by_group.iter().filter(|&&(group, _)| self.sort_of.get(group) == Some(&sort));
        let &(group, _) = of_sort.max_by_key(|&&(_, pods)| pods)?;
        Some(Crowding { group, wanted, room, why: self.why_crowded(sort, &wants) })
    }

    /// What holds a sort back: the room that each pool has for it, and what else competes for that.
    pub(super) fn why_crowded(&self, sort: usize, wants: &[Want]) -> String {
        let mut clauses = self.room_by_pool(sort);
        if clauses.len() > MOST_POOLS_SHOWN {
            let left_out = clauses.split_off(MOST_POOLS_SHOWN).len();
            clauses.push(format!("and {left_out} more"));
        }
        let ceilings = self.sorts[sort].ceilings.iter();
        let has_domains = |key| self.scene.hosts.iter().any(|host| matches!(host.domain(key), Domain::Named(_)));
        clauses.extend(ceilings.filter(|ceiling| has_domains(ceiling.key)).map(|ceiling| {
            format!("{} allows {} for each {}", tie_name(ceiling.tie), count(ceiling.pods, "pod"), quote(ceiling.key))
        }));
        let gathering =
            self.bonds.iter().filter(|bond| bond.term.tie == Tie::Together && bond.involves(self.sorts[sort].group));
        clauses.extend(gathering.map(|bond| format!("pod affinity keeps them in one {}", quote(bond.term.key))));
        let wanted = total(wants.iter().filter(|want| want.sort == sort).map(|want| want.pods));
        if wants.len() > 1 && self.most_alone(Want { sort, pods: wanted }) == wanted {
            clauses.push("the job's other pods need the same nodes".to_owned());
        }
        clauses.join("; ")
    }

    fn room_by_pool(&self, sort: usize) -> Vec<String> {
        let (hosts, per_node) = (&self.scene.hosts, &self.sorts[sort].per_node);
        let usable: Vec<_> = (0..hosts.len()).filter(|&host| per_node[host] > 0).collect();
        let room = |&&host: &&usize| (per_node[host].saturating_mul(self.nodes_of(&hosts[host])), per_node[host]);
        let mut pools = BTreeMap::<_, (u64, usize)>::new();
        for &host in
            usable.chunk_by(|&a, &b| hosts[a].stock == hosts[b].stock).filter_map(|of| of.iter().max_by_key(room))
        {
            let (nodes, _) = pools.entry((name_of(&hosts[host]), per_node[host])).or_insert((0, host));
            *nodes = nodes.saturating_add(self.nodes_of(&hosts[host]));
        }
        let describe = |((name, pods), (nodes, host)): ((&str, u64), (u64, usize))| {
            let nodes =
                if nodes > u64::from(u32::MAX) { "any number of nodes".to_owned() } else { count(nodes, "node") };
            format!("{}: {nodes}, each with room for {pods} by {}", plain(name), self.limit_on(sort, host))
        };
        pools.into_iter().filter(|&((_, pods), _)| pods <= u64::from(u32::MAX)).map(describe).collect()
    }

    /// What keeps one more pod off a node.
    fn limit_on(&self, sort: usize, index: usize) -> String {
        let (sort, host) = (&self.sorts[sort], &self.scene.hosts[index]);
        let runs_out =
            |&&(name, amount): &&(&str, _)| host.room(name, self.outlook).holds(amount) == sort.per_node[index];
        let scarce = sort.needs.requests.iter().filter(runs_out).max_by_key(|(name, _)| resource::is_accelerator(name));
        match (scarce, sort.needs.ports.first(), sort.ceilings.iter().min_by_key(|ceiling| ceiling.pods)) {
            (Some(&(resource::PODS, _)), ..) => "pod slots".to_owned(),
            (Some((name, _)), ..) => plain(name),
            (_, Some(port), _) => format!("host port {}", port.number),
            (.., ceiling) => tie_name(ceiling.map_or(Tie::Apart, |ceiling| ceiling.tie)).to_owned(),
        }
    }
}

fn tie_name(tie: Tie) -> &'static str {
    match tie {
        Tie::Apart => "anti-affinity",
        Tie::Together => "pod affinity",
        Tie::Spread(_) => "topology spread",
    }
}
