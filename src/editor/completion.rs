//! The fields or values that may stand at the cursor.

use serde::Serialize;

use super::cursor::Place;
use super::outline::{self, Outline, Role, Token, Word};
use super::{hover, vocabulary};
use crate::catalog::{self, tpu};
use crate::cluster::labels::NODE_NAME;
use crate::cluster::{Label, Labels, declared};
use crate::diagnostic::{LineIndex, Position, Range, Span};
use crate::document::edit;
use crate::kube::{Kind, resource};
use crate::schema::{self, Form, Shape};
use crate::workload::kubeflow::Dialect;
use crate::{Engine, Source, rules};

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Completions {
    /// The word at the cursor, which an item replaces. It lies on one line.
    pub range: Range,
    /// Best first. It is for the editor to filter them by what has been typed.
    pub items: Vec<Completion>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Completion {
    pub label: String,
    pub kind: CompletionKind,
    /// A few plain words, or none.
    pub detail: String,
    /// The label as it must be written here, with any dash, quotes or colon.
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum CompletionKind {
    Field,
    Value,
}

/// More than the catalog has machine types. It bounds the search for repeats.
const MOST_ITEMS: usize = 3000;
const TYPE_KEYS: [&str; 2] = ["apiVersion", "kind"];

pub fn complete(engine: &Engine, source: Source<'_>, position: Position) -> Completions {
    let Some(text) = super::text_of(source) else {
        return Completions { range: Range { start: position, end: position }, items: Vec::new() };
    };
    let lines = LineIndex::new(&text);
    let offset = lines.offset(position);
    let (span, items) = items_at(engine, &text, offset).unwrap_or((Span::new(offset, offset), Vec::new()));
    Completions { range: lines.range(span), items }
}

fn items_at(engine: &Engine, text: &str, offset: usize) -> Option<(Span, Vec<Completion>)> {
    // With one more letter typed there is a word at the cursor, even on an empty line.
    let typed = [&text[..offset], "x", &text[offset..]].concat();
    let document = outline::document_around(&typed, offset);
    let outline = Outline::of(&typed, document);
    let word = outline.word_at(offset)?;
    let token = word.token();
    let follows_a_value = !token.is_quoted && typed[..token.span.start()].ends_with(['"', '\'', ']', '}']);
    if follows_a_value || word.text().contains([' ', ':']) {
        return None;
    }
    let mut place = Place::under(word.parent(), engine.cluster());
    let mut lacks_dash = false;
    if let Some(Form::List(item)) = place.shape.map(|shape| &shape.form) {
        if token.role != Role::Bare || token.is_in_brackets || token.is_quoted {
            return None;
        }
        (place.shape, lacks_dash) = (Some(&**item), true);
    }
    let is_json = outline::is_json(document.of(&typed));
    let mut offers = Offers { token, is_json, lacks_dash, taken: Vec::new(), items: Vec::new() };
    if token.role != Role::Value {
        offers.taken = place.holder.children().filter(|other| !other.is(word)).map(Word::text).collect();
        offers.keys(&place);
    }
    if token.role != Role::Key && offers.items.is_empty() {
        offers.taken.clear();
        offers.values(&place);
    }
    Some((Span::new(token.span.start(), token.span.end() - 1), offers.items))
}

struct Offers<'o> {
    token: Token,
    is_json: bool,
    lacks_dash: bool,
    /// The keys that the map has already.
    taken: Vec<&'o str>,
    items: Vec<Completion>,
}

impl Offers<'_> {
    fn keys(&mut self, place: &Place<'_>) {
        if let Some(record) = place.shape.and_then(Shape::record) {
            let fields = record.fields().iter().filter(|field| field.is_in(place.cluster.schemas.version));
            let fields = fields.filter(|field| !(place.is_root() && &*field.name == "status"));
            for field in fields.clone().filter(|it| it.is_required).chain(fields.filter(|it| !it.is_required)) {
                let detail = hover::type_of(&field.shape) + if field.is_required { ", required" } else { "" };
                self.key(&field.name, &detail.replace('`', ""), Some(&field.shape));
            }
        } else if place.is_known {
            self.map_keys(place);
        } else if place.is_root() && may_become_object(place) {
            self.plain_keys(&TYPE_KEYS, None);
        }
    }

    fn map_keys(&mut self, place: &Place<'_>) {
        let inner = place.shape.and_then(Shape::inner);
        let dialect = place.kind.and_then(|kind| Dialect::of_kind(kind, place.version));
        match (place.key(), dialect) {
            (key, Some(dialect)) if key == dialect.roles_key => self.plain_keys(dialect.role_names, inner),
            ("nodeSelector" | "nodeLabels", _) => self.plain_keys(&node_labels(place), inner),
            ("rayStartParams", _) => rules::ray_start_options().for_each(|option| self.key(option, "", inner)),
            ("pools", _) if place.is(Kind::ClusterFacts) => self.plain_keys(&declared::POOL_KEYS, None),
            _ if place.is_root() && place.is(Kind::ClusterFacts) => self.plain_keys(&declared::KEYS, None),
            (key, _) if key == "allocatable" || inner.is_some_and(|inner| matches!(inner.form, Form::Quantity)) => {
                self.resources(place);
            }
            _ => {}
        }
    }

    fn resources(&mut self, place: &Place<'_>) {
        if place.holder.parent().parent().get("accessModes").is_some() {
            return self.key("storage", "bytes", None);
        }
        vocabulary::RESOURCES.iter().for_each(|(name, counts)| self.key(name, counts, None));
        let shapes = place.cluster.fleet.pools.iter().flat_map(|pool| &pool.shapes);
        let offered = shapes.flat_map(|shape| shape.allocatable.keys()).filter(|name| resource::is_extended(name));
        offered.for_each(|name| self.key(name, "in your cluster", None));
    }

    fn values(&mut self, place: &Place<'_>) {
        if TYPE_KEYS.contains(&place.key()) && place.holder.parent().is(place.object) {
            return self.types(place);
        }
        if !place.is_known {
            return;
        }
        match place.shape.map(|shape| &shape.form) {
            Some(Form::Bool) => ["true", "false"].into_iter().for_each(|value| self.literal(value)),
            Some(Form::Int32 | Form::Int64 | Form::Number) => {
                place.choices().into_iter().for_each(|it| self.literal(it))
            }
            _ if place.holds_machine_type() => self.machine_types(place),
            _ => self.strings(place),
        }
    }

    fn strings(&mut self, place: &Place<'_>) {
        let default = place.shape.and_then(|shape| shape.default.as_deref());
        for choice in place.choices() {
            self.value(choice, if default == Some(choice) { "the default" } else { "" });
        }
        for kind in place.referred_kinds() {
            place.cluster.names(kind).for_each(|name| self.value(name, kind.name()));
        }
        if place.key() == "key" && place.is_in_node_requirement() {
            node_labels(place).into_iter().for_each(|label| self.value(label, ""));
        }
        if let Some(label) = place.node_label() {
            self.label_values(label, place);
        }
    }

    /// Each of `apiVersion` and `kind` narrows the other.
    fn types(&mut self, place: &Place<'_>) {
        let wants_kind = place.key() == "kind";
        let other = place.object.value_of(if wants_kind { "apiVersion" } else { "kind" });
        for &kind in Kind::ALL.iter().filter(|_| !other.is_empty() || may_become_object(place)) {
            let Some(version) = schema::current_version(kind) else { continue };
            let api_version = [kind.group(), version].join(if kind.group().is_empty() { "" } else { "/" });
            let is_of_group = other == api_version || other.split_once('/').is_some_and(|it| it.0 == kind.group());
            match wants_kind {
                true if other.is_empty() || is_of_group => self.value(kind.name(), &api_version),
                false if other.is_empty() || other == kind.name() => self.value(&api_version, ""),
                _ => {}
            }
        }
    }

    /// A job is offered the cluster's types if they are known, and a cluster's own file all of them.
    fn machine_types(&mut self, place: &Place<'_>) {
        if place.kind.is_none_or(|kind| kind.role() != crate::kube::Role::Machines) {
            let shapes = place.cluster.fleet.pools.iter().flat_map(|pool| &pool.shapes);
            for name in shapes.filter_map(|shape| shape.machine.as_deref()) {
                self.value(name, &catalog::find(name).as_ref().map(hover::sizes_of).unwrap_or_default());
            }
        }
        if self.items.is_empty() {
            let is_aws = place.is(Kind::EksctlCluster);
            let machines =
                catalog::all().filter(|it| !it.is_retired && (!is_aws || it.provider == catalog::Provider::Aws));
            machines.for_each(|machine| self.value(machine.name, &hover::sizes_of(&machine)));
        }
    }

    fn label_values(&mut self, label: &str, place: &Place<'_>) {
        if label == tpu::TOPOLOGY_LABEL {
            let chosen = place.chosen_tpu();
            let all = || tpu::GENERATIONS.iter().flat_map(|it| it.listed).map(|&it| it.to_owned()).collect();
            for topology in chosen.map_or_else(all, tpu::Generation::topologies) {
                self.value(&topology, &hover::slice_of(&topology, chosen).unwrap_or_default());
            }
            return;
        }
        for known in label_sets(place).filter_map(|labels| labels.get(label)) {
            match known {
                Label::Is(value) => self.value(value, "in your cluster"),
                Label::OneOf(values) => values.iter().for_each(|value| self.value(value, "in your cluster")),
                Label::AnyBut(_) | Label::Absent => {}
            }
        }
        if label == tpu::ACCELERATOR_LABEL {
            tpu::GENERATIONS.iter().for_each(|generation| self.value(generation.label, ""));
        }
        if self.items.is_empty() {
            self.catalog_label_values(label);
        }
    }

    fn catalog_label_values(&mut self, label: &str) {
        for machine in catalog::all() {
            match machine.label(label) {
                catalog::Label::Is(value) => self.value(&value, ""),
                catalog::Label::OneOf(values) => values.into_iter().for_each(|value| self.value(value, "")),
                catalog::Label::Absent | catalog::Label::Unknown => {}
            }
        }
    }

    fn plain_keys(&mut self, names: &[&str], shape: Option<&Shape>) {
        names.iter().for_each(|name| self.key(name, "", shape));
    }

    fn key(&mut self, name: &str, detail: &str, shape: Option<&Shape>) {
        let opens_block = shape.is_some_and(|shape| shape.inner().is_some() || shape.record().is_some());
        let colon = match self.token {
            Token { role: Role::Key, .. } | Token { is_quoted: true, .. } => "",
            Token { is_in_brackets: false, .. } if opens_block => ":",
            _ => ": ",
        };
        if self.lacks_dash || !self.taken.contains(&name) {
            self.add(name, CompletionKind::Field, detail, self.spell(name) + colon);
        }
    }

    fn value(&mut self, value: &str, detail: &str) {
        self.add(value, CompletionKind::Value, detail, self.spell(value));
    }

    /// A number or a boolean, which quotes would make a string.
    fn literal(&mut self, value: &str) {
        if !self.token.is_quoted {
            self.add(value, CompletionKind::Value, "", value.to_owned());
        }
    }

    fn spell(&self, text: &str) -> String {
        if self.token.is_quoted { text.to_owned() } else { edit::spell(text, self.is_json) }
    }

    fn add(&mut self, label: &str, kind: CompletionKind, detail: &str, text: String) {
        if self.items.len() < MOST_ITEMS && self.items.iter().all(|item| item.label != label) {
            let text = if self.lacks_dash { format!("- {text}") } else { text };
            self.items.push(Completion { label: label.to_owned(), kind, detail: detail.to_owned(), text });
        }
    }
}

/// A document that has no type yet is ours only while it has nothing that an object would not have.
fn may_become_object(place: &Place<'_>) -> bool {
    let is_usual = |word: Word<'_>| TYPE_KEYS.contains(&word.text()) || matches!(word.text(), "metadata" | "spec");
    place.object.children().all(|word| word.role() == Role::Bare || is_usual(word))
}

fn label_sets<'p>(place: &Place<'p>) -> impl Iterator<Item = &'p Labels> {
    let pools = place.cluster.fleet.pools.iter();
    pools.flat_map(|pool| std::iter::once(&pool.labels).chain(pool.shapes.iter().map(|shape| &shape.labels)))
}

/// The well-known keys, then those that the cluster's nodes have.
fn node_labels<'p>(place: &Place<'p>) -> Vec<&'p str> {
    let present = label_sets(place).flatten().filter(|&(key, label)| *label != Label::Absent && key != NODE_NAME);
    vocabulary::NODE_LABELS.iter().copied().chain(present.map(|(key, _)| key.as_str())).collect()
}
