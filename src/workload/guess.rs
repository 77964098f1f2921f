//! The pods of an unknown kind, as far as it plainly holds a pod template, a container or a container's resources.

use super::amend::Draft;
use super::{Group, KnownBy, Replicas, Workload};
use crate::document::{Arena, Lookup, Node};
use crate::kube::resource::{CPU, EPHEMERAL_STORAGE, MEMORY, is_extended, is_huge_pages};
use crate::kube::{Object, Quantity};

const MOST_GROUPS: usize = 100;

/// What lies under these is a report, a chart's values, a patch or a policy's pattern, and is no pod as it stands.
const PASSED_OVER: &str = "status metadata values valuesObject valuesInline patch patches patchStrategicMerge \
    pattern anyPattern match exclude validate mutate parameters openAPIV3Schema";
/// These keys name a part of any pod, and so say nothing of its role.
const NO_ROLES: &str = "spec template podTemplate podTemplateSpec podSpec pod container mainContainer runner";

pub(super) fn adapt<'a>(object: Object<'a>, arena: Arena<'a>) -> Option<Workload<'a>> {
    // Without a name it is some program's config file.
    object.name_node()?;
    let mut search = Search { arena, around: Vec::new(), groups: Vec::new() };
    search.visit(object.root);
    (!search.groups.is_empty()).then(|| Workload::new(object, search.groups))
}

struct Search<'a> {
    arena: Arena<'a>,
    /// From the object down to the value being looked at.
    around: Vec<Node<'a>>,
    groups: Vec<Group<'a>>,
}

impl<'a> Search<'a> {
    fn visit(&mut self, node: Node<'a>) {
        if self.groups.len() >= MOST_GROUPS || !(node.is_map() || node.is_list()) || is_among(PASSED_OVER, node.key()) {
            return;
        }
        self.around.push(node);
        if holds_containers(node.get("spec")) && node.entries().all(|it| matches!(it.key(), "metadata" | "spec")) {
            self.add(node, false);
        } else if holds_containers(Some(node)) {
            self.add(self.arena.map(node, [("spec", node)]), false);
        } else {
            if let Some(container) = self.container(node) {
                self.add(self.pod_around(container), true);
            }
            node.entries().chain(node.items()).for_each(|child| self.visit(child));
        }
        self.around.pop();
    }

    /// Those fields of a map with `resources` that have the shape that a container's have.
    fn container(&self, node: Node<'a>) -> Option<Node<'a>> {
        let resources = node.get("resources")?;
        let sides = ["requests", "limits"].into_iter().filter_map(|side| resources.get(side)).map(|side| {
            let amounts = side.entries().filter(|&amount| is_amount(amount)).map(|amount| (amount.key(), amount));
            (side.key(), self.arena.with_entries(side, amounts))
        });
        let resources = self.arena.with_entries(resources, sides);
        if resources.entries().all(|side| side.entries().is_empty()) {
            return None;
        }
        let blank = Draft::new(self.arena, self.arena.map(node, [("resources", resources)]));
        let is_plain = |field: &Node<'a>| match field.key() {
            "image" => field.str().is_some(),
            "command" | "args" => field.is_list() && field.items().all(|word| word.str().is_some()),
            key => key == "env" && field.is_list() && field.items().all(|variable| variable.has("name")),
        };
        let fields = node.entries().filter(is_plain);
        Some(fields.fold(blank.set_text(&["name"], "main"), |draft, field| draft.set(&[field.key()], field)).node)
    }

    fn pod_around(&self, container: Node<'a>) -> Node<'a> {
        let mut pod = Draft::new(self.arena, self.arena.map(container, [])).add("containers", &[container]);
        for holder in &self.around {
            pod = pod.copy(Some(*holder), &["nodeSelector", "tolerations", "affinity"]);
        }
        self.arena.map(container, [("spec", pod.node)])
    }

    fn add(&mut self, template: Node<'a>, is_container_alone: bool) {
        let Some(&node) = self.around.last() else { return };
        let outwards = || self.around.iter().skip(1).rev().copied();
        let name = |node: Node<'a>| match node.key() {
            "" => node.get("name").filled(),
            key => (!node.is_list() && !is_among(NO_ROLES, key)).then_some(key),
        };
        // A count further out, or one beside a container among others, may be that of something else.
        let count = outwards().take(if is_container_alone { 1 } else { 2 }).find_map(|it| it.get("replicas"));
        let mut group =
            Group::new(outwards().find_map(name).unwrap_or("main"), node, template, Replicas::written(count, 1));
        group.known_by = KnownBy::Guess;
        self.groups.push(group);
    }
}

fn is_among(words: &str, key: &str) -> bool {
    words.split_ascii_whitespace().any(|word| word == key)
}

fn holds_containers(spec: Option<Node<'_>>) -> bool {
    let is_plain = |text: Option<Node<'_>>| text.filled().is_some_and(|text| !text.contains(['*', '?']));
    let is_container = |it: Node<'_>| is_plain(it.get("image")) || is_plain(it.get("name")) && it.has("resources");
    spec.get("containers").items().any(is_container)
}

/// A kind may have resource names of its own, such as `gpu`, and those are left out.
fn is_amount(entry: Node<'_>) -> bool {
    let name = entry.key();
    (matches!(name, CPU | MEMORY | EPHEMERAL_STORAGE) || is_extended(name) || is_huge_pages(name))
        && (Quantity::from_node(entry).is_some() || entry.text().starts_with(|c: char| c.is_ascii_digit()))
}
