//! A node group as eksctl reads it, with its defaults. The pools and the `eks` rules both look through this.

use super::{AmiFamily, WrittenTaint};
use crate::catalog::{self, Machine, Provider};
use crate::document::{Lookup, Node};

pub(super) const MANAGED: &str = "managedNodeGroups";
pub(super) const SELF_MANAGED: &str = "nodeGroups";
const DEFAULT_TYPE: &str = "m5.large";
const DEFAULT_SIZE: i64 = 2;

#[derive(Clone, Copy, Debug)]
pub struct NodeGroup<'a> {
    pub node: Node<'a>,
    pub is_managed: bool,
    /// The whole ClusterConfig.
    pub config: Node<'a>,
}

/// After eksctl's defaults, which can leave them at odds.
#[derive(Clone, Copy, Debug)]
pub struct Sizes {
    pub min: i64,
    pub max: i64,
    pub desired: Option<i64>,
}

impl<'a> Lookup<'a> for NodeGroup<'a> {
    fn node(self) -> Option<Node<'a>> {
        Some(self.node)
    }
}

impl<'a> NodeGroup<'a> {
    /// In the order written.
    pub fn all(config: Node<'a>) -> impl Iterator<Item = Self> {
        config.entries().filter(|list| matches!(list.key(), MANAGED | SELF_MANAGED)).flat_map(move |list| {
            let groups = list.items().filter(|node| node.is_map());
            groups.map(move |node| Self { node, is_managed: list.key() == MANAGED, config })
        })
    }

    pub fn name(self) -> &'a str {
        self.get("name").map_or("", Node::text)
    }

    pub fn sizes(self) -> Sizes {
        let desired = self.get("desiredCapacity").int();
        let min = self.get("minSize").int().or(desired).unwrap_or(DEFAULT_SIZE);
        let least_max = i64::from(self.is_managed);
        Sizes { min, max: self.get("maxSize").int().unwrap_or(desired.unwrap_or(min).max(least_max)), desired }
    }

    /// Where several types are listed.
    pub fn type_list(self) -> Option<Node<'a>> {
        if self.is_managed { self.get("instanceTypes") } else { self.at(&["instancesDistribution", "instanceTypes"]) }
    }

    /// The instance types that it names.
    pub fn written_types(self) -> impl Iterator<Item = Node<'a>> {
        let single = self.get("instanceType").filter(|name| !matches!(name.text(), "" | "mixed"));
        single.into_iter().chain(self.type_list().items())
    }

    /// The types that its nodes can have. Empty if only AWS can tell.
    pub fn type_names(self) -> Vec<&'a str> {
        let written: Vec<_> = self.written_types().map(Node::text).collect();
        let is_left_to_aws = self.has_selector() || self.has("launchTemplate") || self.is_on_outpost();
        if written.is_empty() && !is_left_to_aws { vec![DEFAULT_TYPE] } else { written }
    }

    /// The named types that the catalog knows.
    pub fn machines(self) -> impl Iterator<Item = (Node<'a>, Machine)> {
        let on_aws = |name: Node<'_>| catalog::find(name.text()).filter(|machine| machine.provider == Provider::Aws);
        self.written_types().filter_map(move |name| Some((name, on_aws(name)?)))
    }

    /// The type for which eksctl picks the node image: the first with an accelerator, or else the first.
    pub fn leading_machine(self) -> Option<(Node<'a>, Machine)> {
        self.machines().find(|(_, machine)| machine.accelerator.is_some()).or_else(|| self.machines().next())
    }

    pub fn has_selector(self) -> bool {
        self.get("instanceSelector").entries().any(|criterion| !criterion.is_null())
    }

    pub fn is_on_outpost(self) -> bool {
        self.has("outpostARN") || (self.config.has("outpost") && !self.is_managed)
    }

    /// Absent for a family that eksctl does not know.
    pub fn ami_family(self) -> Option<AmiFamily> {
        self.get("amiFamily").filled().map_or(Some(AmiFamily::AmazonLinux2023), AmiFamily::parse)
    }

    /// Nothing is written that could change what the kubelet reserves.
    pub fn has_default_bootstrap(self) -> bool {
        let has_own_image = self.get("ami").filled().is_some_and(|ami| !ami.starts_with("auto"));
        let has_own_commands =
            self.has("overrideBootstrapCommand") || !self.get("preBootstrapCommands").items().is_empty();
        let has_own_settings = self.has("launchTemplate") || self.get("bottlerocket").has("settings");
        let is_linux = self.ami_family().is_some_and(|family| family != AmiFamily::Windows);
        is_linux && !has_own_image && !has_own_commands && !has_own_settings
    }

    #[doc(hidden)]
    pub fn has_stock_bootstrap(self) -> bool {
        self.has_default_bootstrap()
    }

    pub fn taints(self) -> impl Iterator<Item = WrittenTaint<'a>> {
        let listed = self.get("taints").items().filter(|node| node.is_map()).map(WrittenTaint::listed);
        listed.chain(self.get("taints").entries().map(WrittenTaint::mapped))
    }
}
