//! Which pods fit where on an empty cluster, and why not. `docs/placement.md` tells how it is worked out.

mod bonds;
mod bound;
mod crowding;
mod host;
mod needs;
mod pack;
pub mod pinning;
mod plan;
mod problem;
mod reason;
mod scene;
mod selection;
mod verdict;
pub mod words;

pub use crowding::Crowding;
pub use plan::{NodeLayout, PlacementPlan, PodsOnNode, PoolPlan, UnplacedPods};
pub use reason::{Mismatch, Obstacle, Reason, Reasons, Shortage};
pub use selection::Clause;
pub use verdict::{Misfit, Placement, Standing};

use self::bonds::Bonds;
use self::host::Outlook;
use self::needs::Needs;
use self::scene::Scene;
use crate::cluster::labels::{INSTANCE_TYPE, OLD_INSTANCE_TYPE};
use crate::cluster::{Facts, Pool, Shape};
use crate::document::Lookup;
use crate::kube::Object;
use crate::workload::{Group, Workload};

/// What the summary says went unchecked when no nodes are known.
pub const NO_NODES: &str = "whether the pods fit on the cluster: no nodes or node pools were given";

/// `None` when neither the cluster nor the pods say anything of nodes.
pub fn place<'a>(workload: &Workload<'a>, facts: Facts<'a>) -> Option<Placement> {
    let has_nodes = !facts.cluster.fleet.pools.is_empty() || workload.groups.iter().any(describes_its_node);
    has_nodes.then(|| with_scene(workload, facts, |scene| Placement::new(workload, scene)))
}

/// `None` when no nodes are known, or the job has too many unlike groups to pack.
pub fn plan<'a>(workload: &Workload<'a>, facts: Facts<'a>) -> Option<PlacementPlan> {
    let has_nodes = !facts.cluster.fleet.pools.is_empty();
    has_nodes.then(|| with_scene(workload, facts, |scene| PlacementPlan::new(workload, scene)))?
}

/// Visits each sort of node that might take a group's pod.
///
/// Where nodes may be added or none are known, the last are of a pool with no name: the machine types that the pod
/// selects, or a shape of which nothing is known.
pub fn for_each_host<'a>(
    group: &Group<'a>,
    object: &Object<'a>,
    facts: Facts<'a>,
    mut visit: impl FnMut(&Pool, &Shape),
) {
    let needs = [Needs::new(group, object, facts)];
    let (bonds, unseen) = (Bonds::default(), scene::unseen_pool(&needs, facts.cluster));
    let scene = Scene::new(&needs, &bonds, facts.cluster, unseen.as_ref());
    for host in scene.hosts.iter().filter(|host| needs[0].per_node(host, Outlook::Best) > 0) {
        visit(host.pool, host.shape);
    }
}

fn describes_its_node(group: &Group<'_>) -> bool {
    let selector = group.pod.get("nodeSelector");
    selector.has(INSTANCE_TYPE) || selector.has(OLD_INSTANCE_TYPE) || group.pod.get("affinity").has("nodeAffinity")
}

#[inline(never)]
fn with_scene<'a, T>(workload: &Workload<'a>, facts: Facts<'a>, work: impl for<'s> FnOnce(&'s Scene<'s>) -> T) -> T {
    let mut needs: Vec<_> = workload.groups.iter().map(|group| Needs::new(group, &workload.object, facts)).collect();
    let bonds = Bonds::read(workload, &mut needs);
    let unseen = scene::unseen_pool(&needs, facts.cluster);
    work(&Scene::new(&needs, &bonds, facts.cluster, unseen.as_ref()))
}
