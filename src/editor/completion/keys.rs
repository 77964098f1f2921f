//! The keys that a map may have.

use super::{Offers, TYPE_KEYS, may_become_object, node_labels};
use crate::cluster::declared;
use crate::editor::cursor::Place;
use crate::editor::{phrases, vocabulary};
use crate::kube::{Kind, resource};
use crate::rules;
use crate::schema::{Form, Shape};
use crate::workload::adapter::Roles;

impl Offers<'_> {
    pub(super) fn keys(&mut self, place: &Place<'_>) {
        if let Some(record) = place.shape.and_then(Shape::record) {
            let fields = record.fields().iter().filter(|field| field.is_in(place.cluster.schemas.version));
            let fields = fields.filter(|field| !(place.is_root() && &*field.name == "status"));
            for field in fields.clone().filter(|it| it.is_required).chain(fields.filter(|it| !it.is_required)) {
                let detail = phrases::type_of(&field.shape) + if field.is_required { ", required" } else { "" };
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
        match (place.key(), place.adapter().form.roles) {
            (written, Roles::Map { key, names }) if written == key => self.plain_keys(names, inner),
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
        vocabulary::resources().for_each(|(name, counts)| self.key(name, &counts, None));
        let shapes = place.cluster.fleet.pools.iter().flat_map(|pool| &pool.shapes);
        let offered = shapes.flat_map(|shape| shape.allocatable.keys()).filter(|name| resource::is_extended(name));
        offered.for_each(|name| self.key(name, "in your cluster", None));
    }

    fn plain_keys(&mut self, names: &[&str], shape: Option<&Shape>) {
        names.iter().for_each(|name| self.key(name, "", shape));
    }
}
