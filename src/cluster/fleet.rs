//! All the nodes that a cluster has or can grow to.

use super::{Kubelet, Pool, Provider};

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
