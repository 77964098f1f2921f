//! All the nodes that a cluster has or can grow to.

use super::nodes::{GROUP_LABELS, KARPENTER_POOL};
use super::{Coverage, Kubelet, Label, Origin, Pool, Provider, Shape};
use crate::catalog::{self, is_accelerator};

#[derive(Clone, Debug, Default)]
pub struct Fleet {
    pub pools: Vec<Pool>,
    pub provider: Option<Provider>,
    /// Nodes may also come from elsewhere, so that no pool fitting proves nothing.
    pub has_unseen_nodes: bool,
    /// A ClusterConfig installs Karpenter, whose nodes are unseen unless its NodePools are given too.
    pub expects_provisioners: bool,
    /// From a KubeletConfiguration, which holds for every node.
    pub kubelet: Option<Kubelet>,
}

impl Fleet {
    /// Puts the Nodes first. One that belongs to a group counts against its size, and shows what its nodes are like.
    pub(super) fn add_existing(&mut self, mut existing: Vec<Pool>) {
        let has_provisioner = self.pools.iter().any(|pool| pool.origin == Origin::Provisioner);
        self.has_unseen_nodes |= self.expects_provisioners && !has_provisioner;
        for nodes in &existing {
            match self.pools.iter_mut().find(|group| is_maker_of(group, nodes)) {
                Some(group) => group.learn_from(nodes),
                None => self.has_unseen_nodes |= nodes.labels.contains_key(KARPENTER_POOL),
            }
        }
        for nodes in &mut existing {
            let maker = self.pools.iter().find(|group| is_maker_of(group, nodes));
            nodes.kubelet = maker.and_then(|group| group.kubelet.clone());
        }
        existing.append(&mut self.pools);
        self.pools = existing;
    }
}

fn is_maker_of(group: &Pool, nodes: &Pool) -> bool {
    GROUP_LABELS.iter().any(|key| matches!(nodes.labels.get(*key), Some(Label::Is(name)) if *name == group.name))
}

impl Pool {
    fn learn_from(&mut self, nodes: &Self) {
        self.min_nodes = self.min_nodes.saturating_sub(nodes.min_nodes);
        self.max_nodes = self.max_nodes.map(|max| max.saturating_sub(nodes.min_nodes));
        let Some(seen) = nodes.shapes.first().filter(|shape| shape.coverage == Coverage::Everything) else { return };
        for shape in self.shapes.iter_mut().filter(|shape| shape.machine.is_some() && shape.machine == seen.machine) {
            shape.learn_from(seen);
            for (key, label) in nodes.labels.iter().filter(|(key, _)| is_set_by_add_on(key)) {
                shape.labels.entry(key.clone()).or_insert_with(|| label.clone());
            }
        }
    }
}

/// Kubernetes' and the clouds' own labels are left out, since they tell of one node's zone or lease.
fn is_set_by_add_on(key: &str) -> bool {
    let prefix = key.split_once('/').map_or("", |(prefix, _)| prefix);
    let platforms = ["kubernetes.io", "k8s.io", "k8s.aws", "amazonaws.com", "google.com", "gke.io", "azure.com", ".sh"];
    !platforms.iter().any(|platform| prefix.ends_with(platform))
}

impl Shape {
    /// A machine type by name, whether or not the catalog knows it.
    pub fn of_type(name: &str) -> Self {
        catalog::find(name).map_or_else(|| Self::of_unknown_type(name), |machine| Self::of_machine(&machine))
    }

    fn has_accelerator(&self) -> bool {
        self.allocatable.iter().any(|(name, supply)| is_accelerator(name) && supply.most.is_positive())
    }

    /// A Node outranks the catalog, unless its device plugin has yet to start. Of several Nodes, the largest counts.
    fn learn_from(&mut self, seen: &Self) {
        if self.has_accelerator() && !seen.has_accelerator() {
            return;
        }
        if self.coverage != Coverage::Everything {
            self.allocatable.clear();
            self.coverage = Coverage::Everything;
        }
        for (name, &supply) in &seen.allocatable {
            let known = self.allocatable.entry(name.clone()).or_insert(supply);
            if supply.most > known.most {
                *known = supply;
            }
        }
    }
}
