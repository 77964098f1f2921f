//! Kueue's own Configuration: a file, or the ConfigMap that holds it.

use super::{Cluster, Facts};
use crate::document::{self, Lookup, Node, Stored, Unreadable};
use crate::kube::{Kind, Object};

pub const CONFIG_MAP: &str = "kueue-manager-config";
pub const NAMESPACE: &str = "kueue-system";
pub(crate) const FILE: &str = "controller_manager_config.yaml";
const GROUP: &str = "config.kueue.x-k8s.io";

pub(super) struct StoredConfig {
    tree: Stored,
    /// It came in a ConfigMap outside Kueue's usual namespace, where any user may have put it.
    is_elsewhere: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Config<'a> {
    pub root: Node<'a>,
    /// False if Kueue may not be using it.
    pub is_sure: bool,
}

pub(crate) fn is_config(root: Node<'_>) -> bool {
    Object::new(root).is_ok_and(|object| object.group == GROUP && object.kind_name == "Configuration")
}

/// Hands the first document of a ConfigMap's file to `visit`, if that parses.
pub(crate) fn with_parsed<T>(text: &str, visit: impl Fn(Node<'_>) -> T) -> Option<T> {
    let mut first = None;
    document::read(text, |document| _ = first.get_or_insert_with(|| document.root.map(&visit)));
    first?
}

/// Passes over any other object.
pub(super) fn read(object: &Object<'_>, cluster: &mut Cluster) -> Result<(), Unreadable> {
    let keep = |root: Node<'_>| is_config(root).then(|| Stored::new(root));
    let tree = match object.root.get("data").get(FILE).filter(|_| object.is(Kind::ConfigMap)) {
        Some(file) if file.text().contains(GROUP) => with_parsed(file.text(), keep)
            .ok_or_else(|| Unreadable::at(file, format!("Kueue's `{FILE}` is not valid YAML")))?,
        _ if object.group == GROUP => keep(object.root),
        _ => None,
    };
    let is_elsewhere = object.namespace().is_some_and(|namespace| namespace != NAMESPACE);
    if let Some(tree) = tree
        && cluster.kueue_config.as_ref().is_none_or(|earlier| earlier.is_elsewhere || !is_elsewhere)
    {
        cluster.kueue_config = Some(StoredConfig { tree, is_elsewhere });
    }
    Ok(())
}

impl<'a> Facts<'a> {
    pub(crate) fn kueue_config(self, reference: Node<'a>) -> Option<Config<'a>> {
        let stored = self.cluster.kueue_config.as_ref()?;
        let is_sure = !(stored.is_elsewhere && self.cluster.is_snapshot);
        Some(Config { root: stored.tree.load(self.arena, reference), is_sure })
    }
}
