//! Where the CPU figure of a Ray group comes from.

use super::cursor::Place;
use crate::diagnostic::Span;
use crate::diagnostic::words::{count, or_list};
use crate::document::{self, Lookup, Node};
use crate::kube::{Object, resource};
use crate::workload::adapter::Launcher;
use crate::workload::ray::{self, RayCluster, RayGroup};

/// On a Ray group's name, and on each field that its CPU figure could come from.
pub(super) fn describe(document: &str, offset: usize, place: &Place<'_>) -> Option<String> {
    let keys = ["headGroupSpec", "groupName", "rayStartParams", "CPU", "num-cpus", resource::CPU];
    if !keys.contains(&place.key()) || place.adapter().launcher != Launcher::Ray {
        return None;
    }
    let holds = |span: Span| (span.start()..span.end()).contains(&offset);
    let is_on = |node: &Node<'_>| holds(node.key_span()) || (node.entries().is_empty() && holds(node.span()));
    let mut text = None;
    document::read(document, |document| {
        let objects = document.root.into_iter().flat_map(Object::all_in).flatten();
        for group in objects.filter_map(RayCluster::of).flat_map(RayCluster::groups) {
            let names = [Some(group.node), group.get("groupName"), group.get("rayStartParams")];
            if names.iter().chain(&cpu_sources(group).map(|(node, _)| node)).flatten().any(is_on) {
                text = Some(explain_cpu(group));
            }
        }
    });
    text
}

/// In the order in which they count.
fn cpu_sources(group: RayGroup<'_>) -> [(Option<Node<'_>>, &'static str); 4] {
    [
        (group.get("resources").get("CPU"), "the group's `resources.CPU`"),
        (group.param("num-cpus"), "`num-cpus` in `rayStartParams`"),
        (group.container_resources("limits").get(resource::CPU), "the first container's CPU limit"),
        (group.container_resources("requests").get(resource::CPU), "the first container's CPU request"),
    ]
}

fn explain_cpu(group: RayGroup<'_>) -> String {
    let sources = cpu_sources(group);
    let mut written = sources.iter().filter(|(node, _)| node.is_some()).map(|&(_, source)| source);
    let Some(source) = written.next() else {
        return format!("Ray finds no CPU figure for this group. It looks at {}.", or_list(sources.map(|it| it.1)));
    };
    let cpus = ray::node_resources(group).ok().and_then(|resources| u64::try_from(*resources.get("CPU")?).ok());
    let figure = cpus.map_or("the CPUs".to_owned(), |cpus| count(cpus, "CPU"));
    let outranked = written.next().map(|next| format!(", which outranks {next}")).unwrap_or_default();
    format!("Ray counts {figure} for each pod of this group, from {source}{outranked}.")
}
