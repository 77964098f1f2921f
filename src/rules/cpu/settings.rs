//! Where a kubelet's settings are written.

use crate::cluster::eksctl::NodeGroup;
use crate::document::{Lookup, Node};
use crate::kube::Kind;
use crate::rules::Context;

pub const HOLDERS: &[Kind] = &[Kind::KubeletConfiguration, Kind::EksctlCluster];
pub const NO_START: &str = "so the kubelet does not start";

#[derive(Clone, Copy)]
pub struct Settings<'a> {
    /// The fields of a KubeletConfiguration.
    pub fields: Node<'a>,
    /// The group whose `kubeletExtraConfig` they are.
    pub group: Option<NodeGroup<'a>>,
}

impl<'a> Settings<'a> {
    pub fn all(cx: &Context<'a>) -> Vec<Self> {
        let root = cx.object.root;
        if cx.object.is(Kind::KubeletConfiguration) {
            return vec![Self { fields: root, group: None }];
        }
        let of_group =
            |group: NodeGroup<'a>| Some(Self { fields: group.get("kubeletExtraConfig")?, group: Some(group) });
        NodeGroup::all(root).filter(|group| !group.is_managed).filter_map(of_group).collect()
    }
}
