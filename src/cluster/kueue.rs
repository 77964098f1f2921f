//! Kueue's own Configuration: a file, or the ConfigMap that holds it.

use super::store::{Distance, Entry};
use super::{Cluster, Facts, Store};
use crate::document::{self, Lookup, Node, Stored, Unreadable};
use crate::kube::{Kind, Object};

pub const CONFIG_MAP: &str = "kueue-manager-config";
pub const NAMESPACE: &str = "kueue-system";
pub(crate) const FILE: &str = "controller_manager_config.yaml";
pub(crate) const GROUP: &str = "config.kueue.x-k8s.io";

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

/// `None` for any other object.
fn config_in(object: &Object<'_>) -> Result<Option<Stored>, Unreadable> {
    let keep = |root: Node<'_>| is_config(root).then(|| Stored::new(root));
    Ok(match object.root.get("data").get(FILE).filter(|_| object.is(Kind::ConfigMap)) {
        Some(file) if file.text().contains(GROUP) => with_parsed(file.text(), keep)
            .ok_or_else(|| Unreadable::at(file, format!("Kueue's `{FILE}` is not valid YAML")))?,
        _ if object.group == GROUP => keep(object.root),
        _ => None,
    })
}

pub(super) fn read(object: &Object<'_>, cluster: &mut Cluster) -> Result<(), Unreadable> {
    let is_elsewhere = object.namespace().is_some_and(|namespace| namespace != NAMESPACE);
    if let Some(tree) = config_in(object)?
        && cluster.kueue_config.as_ref().is_none_or(|earlier| earlier.is_elsewhere || !is_elsewhere)
    {
        cluster.kueue_config = Some(StoredConfig { tree, is_elsewhere });
    }
    Ok(())
}

impl Store {
    /// Passes over any other object.
    pub(crate) fn add_kueue_config(&mut self, object: &Object<'_>, file: usize) {
        let of_file = || self.kueue_configs.iter().rev().take_while(|entry| entry.file == file);
        // Two that differ already leave it open which one holds, and each job is compared with all that are kept.
        if let Ok(Some(tree)) = config_in(object)
            && of_file().count() < 2
            && of_file().all(|entry| entry.tree != tree)
        {
            self.kueue_configs.push(Entry { namespace: "".into(), file, tree });
        }
    }
}

impl<'a> Facts<'a> {
    /// One that is applied with the job outranks the cluster's. One that only lies near it may be for another cluster.
    pub(crate) fn kueue_config(self, reference: Node<'a>) -> Option<Config<'a>> {
        let beside = self.siblings.kueue_configs.iter().map(|entry| (self.siblings.distance(entry, self.file), entry));
        let applied = beside.clone().filter(|(distance, _)| *distance <= Distance::NamedTogether);
        if let Some((nearest, entry)) = applied.rev().min_by_key(|(distance, _)| *distance) {
            let is_sure = beside.clone().all(|(distance, other)| distance != nearest || other.tree == entry.tree);
            return Some(Config { root: entry.tree.load(self.arena, reference), is_sure });
        }
        let stored = self.cluster.kueue_config.as_ref()?;
        let is_sure = !(stored.is_elsewhere && self.cluster.is_snapshot);
        Some(Config { root: stored.tree.load(self.arena, reference), is_sure })
    }
}
