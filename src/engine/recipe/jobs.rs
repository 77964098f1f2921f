//! Node groups on which some jobs fit, all at once.

use std::collections::BTreeMap;

use super::choice::Need;
use super::config::{DEFAULT_VOLUME_GIB, NodeGroup, Site};
use super::wishes::Wishes;
use super::{ClusterOptions, RecipeError};
use crate::catalog;
use crate::diagnostic::words::{and_list, count};
use crate::document;
use crate::engine::{Batch, CheckOptions, Engine, Source};
use crate::kube::{Quantity, Role, resource};
use crate::project::each_object;
use crate::workload::{Group, Owner, Workload};

/// The default quota of EKS for one group. It bounds what an autoscaling job may grow to, never what it starts with.
const MOST_NODES: u64 = 450;

impl Engine {
    pub(super) fn add_groups_for(
        &self,
        jobs: &[Source<'_>],
        options: &ClusterOptions,
        groups: &mut Vec<NodeGroup>,
    ) -> Result<(), RecipeError> {
        let (batch, mut alike, mut misfits) = (Batch::new(jobs, &CheckOptions::default()), BTreeMap::new(), Vec::new());
        for (index, source) in jobs.iter().enumerate() {
            let Ok(text) = document::decode(source.bytes) else { continue };
            each_object("", &text.content, |object, arena| {
                if object.kind.is_some_and(|kind| kind.role() != Role::Workload) {
                    return;
                }
                let (_, Some(workload)) = Self::model(object, self.facts(&object, arena, index, &batch)) else {
                    return;
                };
                for pods in workload.groups.iter().filter(|pods| !matches!(pods.owner, Owner::DaemonSet)) {
                    match nodes_for(&workload, pods, options.instance_type.as_deref()) {
                        Ok(nodes) => merge(&mut alike, nodes),
                        Err(reason) => misfits.push(format!("{}: {reason}", source.name)),
                    }
                }
            });
        }
        if !misfits.is_empty() {
            return Err(RecipeError::Unsuited(misfits));
        }
        groups.extend(alike.into_values());
        name_and_cap(groups);
        Ok(())
    }
}

fn nodes_for(workload: &Workload<'_>, pods: &Group<'_>, only_type: Option<&str>) -> Result<NodeGroup, String> {
    let (need, id) = (Need::of(&pods.pod), workload.object.id());
    let role = if pods.role == "main" { String::new() } else { format!(" ({})", pods.role) };
    let owner = format!("{} {}{role}", id.kind, id.name);
    let choose = |wishes: &Wishes<'_>| {
        let known = need.smallest_machine(wishes, only_type);
        // A type that the catalog lacks is taken on trust, with one pod on each node.
        let on_trust = || only_type.or_else(|| wishes.unknown_type()).filter(|name| catalog::find(name).is_none());
        match known {
            Some((machine, per_node)) => Some((machine.name.to_owned(), per_node, wishes.site(Some(&machine)))),
            None => on_trust().map(|name| (name.to_owned(), 1, wishes.site(None))),
        }
    };
    let Some((instance_type, per_node, site)) = Wishes::alternatives(&pods.pod).iter().find_map(choose) else {
        let amounts = need.requests.iter().map(|(name, &amount)| format!("{} {name}", resource::show(name, amount)));
        let machines = only_type.map_or_else(|| "no EC2 instance type".to_owned(), |name| format!("no {name}"));
        let asked = if need.requests.is_empty() { "nothing".to_owned() } else { and_list(amounts) };
        return Err(format!(
            "{machines} both matches the node selection of {owner} and holds its pod, which asks for {asked}"
        ));
    };
    let nodes = |pods: u64| pods.div_ceil(per_node);
    Ok(NodeGroup {
        name: String::new(),
        instance_type,
        min_nodes: nodes(pods.replicas.min.min(pods.replicas.now)),
        nodes: nodes(pods.replicas.now),
        max_nodes: nodes(pods.replicas.max.max(pods.replicas.now)),
        volume_gib: volume_gib(need.disk() * per_node.min(pods.replicas.max)),
        site: Site { has_efa: need.wants_efa(), ..site },
        purposes: vec![format!("{} of {owner}", count(pods.replicas.now, "pod"))],
    })
}

/// Leaves room for the images, and for the tenth that the kubelet keeps free.
fn volume_gib(for_pods: Quantity) -> u64 {
    DEFAULT_VOLUME_GIB.saturating_add(for_pods.share(10, 9).holds(Quantity::mebibytes(1024)))
}

fn merge(alike: &mut BTreeMap<(String, Site), NodeGroup>, more: NodeGroup) {
    let blank =
        || NodeGroup { instance_type: more.instance_type.clone(), site: more.site.clone(), ..NodeGroup::default() };
    let group = alike.entry((more.instance_type.clone(), more.site.clone())).or_insert_with(blank);
    group.min_nodes = group.min_nodes.saturating_add(more.min_nodes);
    group.nodes = group.nodes.saturating_add(more.nodes);
    group.max_nodes = group.max_nodes.saturating_add(more.max_nodes);
    group.volume_gib = group.volume_gib.max(more.volume_gib);
    group.purposes.extend(more.purposes);
}

fn name_and_cap(groups: &mut [NodeGroup]) {
    let mut uses = BTreeMap::<String, usize>::new();
    for group in groups {
        let stem = group.site.group_name.clone().unwrap_or_else(|| group.instance_type.replace('.', "-"));
        let number = *uses.entry(stem.clone()).and_modify(|number| *number += 1).or_insert(1);
        group.name = if number == 1 { stem } else { format!("{stem}-{number}") };
        group.max_nodes = group.max_nodes.min(MOST_NODES).max(group.nodes).max(1);
    }
}
