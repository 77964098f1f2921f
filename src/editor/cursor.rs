//! What a place in an outline means: which object it lies in, and what the schema expects there.

use super::outline::{Role, Word};
use crate::catalog::tpu::{self, Generation};
use crate::cluster::Cluster;
use crate::cluster::labels::{INSTANCE_TYPE, OLD_INSTANCE_TYPE};
use crate::kube::Kind;
use crate::schema::{self, Field, Shape};
use crate::workload::adapter::Adapter;

/// A key, an item or a root, as the holder of what is written under it.
pub(super) struct Place<'p> {
    pub cluster: &'p Cluster,
    pub holder: Word<'p>,
    /// The root of the object, which in a `List` is not the document's.
    pub object: Word<'p>,
    pub kind: Option<Kind>,
    pub version: &'p str,
    /// Of what the holder holds.
    pub shape: Option<&'p Shape>,
    /// What the schema says of the nearest key, unless that is the key of a map such as `labels`.
    pub field: Option<&'p Field>,
    /// The kind is one that we know, or one whose CRD was given.
    pub is_known: bool,
}

impl<'p> Place<'p> {
    pub fn under(holder: Word<'p>, cluster: &'p Cluster) -> Self {
        let lineage = holder.lineage();
        let is_in_list = lineage[0].value_of("kind").ends_with("List")
            && matches!(lineage[..], [_, items, item, ..] if items.text() == "items" && item.role() == Role::Item);
        let lineage = &lineage[if is_in_list { 2 } else { 0 }..];
        let (object, name) = (lineage[0], lineage[0].value_of("kind"));
        let (group, version) = match object.value_of("apiVersion") {
            "" => usual_api_version(name),
            written => written.split_once('/').unwrap_or(("", written)),
        };
        let (mut shape, mut field) = (cluster.schemas.shape_by_name(group, version, name), None);
        for step in &lineage[1..] {
            if step.role() == Role::Key {
                field = shape.and_then(Shape::record).and_then(|record| record.field(step.text()));
            }
            shape = shape.and_then(|outer| outer.child(step.text()));
        }
        let kind = Kind::find(group, name);
        let is_known = kind.is_some()
            || cluster.schemas.shape_by_name(group, version, name).is_some()
            || cluster.schemas.is_defined(group, name);
        Self { cluster, holder, object, kind, version, shape, field, is_known }
    }

    pub fn is(&self, kind: Kind) -> bool {
        self.kind == Some(kind)
    }

    pub fn adapter(&self) -> &'static Adapter {
        Adapter::of(self.kind, self.version)
    }

    pub fn is_root(&self) -> bool {
        self.holder.is(self.object)
    }

    pub fn key(&self) -> &'p str {
        self.holder.key().text()
    }

    /// The key above the nearest one.
    pub fn outer_key(&self) -> &'p str {
        self.holder.key().parent().key().text()
    }

    /// The node label whose value is held here: in a `nodeSelector`, or among the `values` of a requirement.
    pub fn node_label(&self) -> Option<&'p str> {
        match (self.outer_key(), self.key()) {
            ("nodeSelector" | "nodeLabels", label) => Some(label),
            (_, "values") if self.is_in_node_requirement() => Some(self.holder.key().parent().value_of("key")),
            _ => None,
        }
    }

    pub fn is_in_node_requirement(&self) -> bool {
        match self.outer_key() {
            "matchExpressions" => self.holder.lineage().iter().any(|word| word.text() == "nodeAffinity"),
            key => key == "requirements",
        }
    }

    pub fn holds_machine_type(&self) -> bool {
        let names_type = |key| matches!(key, INSTANCE_TYPE | OLD_INSTANCE_TYPE);
        matches!(self.key(), "instanceType" | "instanceTypes" | "machineType")
            || names_type(self.node_label().unwrap_or(self.key()))
    }

    /// The TPU that the selector, or the list of requirements, around this place asks for.
    pub fn chosen_tpu(&self) -> Option<Generation> {
        let map = self.holder.key().parent();
        let is_it = |requirement: &Word<'_>| requirement.value_of("key") == tpu::ACCELERATOR_LABEL;
        Generation::find(match map.role() {
            Role::Item => map.parent().children().find(is_it)?.value_of("values"),
            _ => map.value_of(tpu::ACCELERATOR_LABEL),
        })
    }
}

/// The group and version of the first kind of this name, for an object that does not say yet.
fn usual_api_version(name: &str) -> (&'static str, &'static str) {
    let kind = Kind::ALL.iter().copied().find(|kind| kind.name() == name);
    kind.and_then(|kind| Some((kind.group(), schema::current_version(kind)?))).unwrap_or_default()
}
