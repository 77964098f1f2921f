//! The kinds that have no pod template to edit, and state the same things in fields of their own.

use super::spots::{Job, Spot};
use super::{FieldId, FieldKind};
use crate::document::edit::{Edits, Value};
use crate::document::{Lookup, Node};
use crate::kube::resource;
use crate::workload::{Group, spark};

impl<'a> Job<'_, 'a> {
    /// `None` leaves the field to the role's pod.
    pub(super) fn own_spots(&self, id: FieldId) -> Option<Vec<Spot<'a>>> {
        let group = self.groups.get(id.index)?;
        if let Some(role) = self.spark_role(id.index) {
            return self.in_spark(role, group, id.kind).map(|spot| vec![spot]);
        }
        if self.is_trainer(id.index) {
            return self.in_trainer(id);
        }
        let own = self.form.own_fields?;
        let keys = match id.kind {
            FieldKind::Image => own.image,
            FieldKind::Replicas => own.replicas,
            FieldKind::Cpu => own.cpu,
            FieldKind::Memory => own.memory,
            FieldKind::AcceleratorCount => own.accelerator_count,
            _ => return None,
        };
        Some(vec![self.spot(group.node, keys)])
    }

    /// Spark's `gpu` needs both a name and a quantity, so they come and go together.
    pub(super) fn change_spark_gpu(&self, id: FieldId, value: Option<Value<'_>>) -> Option<Edits> {
        let role = self.spark_role(id.index)?.node;
        let (key, companion) = match id.kind {
            FieldKind::Accelerator => ("name", ("quantity", Value::Int(1))),
            FieldKind::AcceleratorCount => ("quantity", ("name", Value::String(resource::NVIDIA_GPU))),
            _ => return None,
        };
        Some(match (role.get("gpu"), value) {
            (Some(gpu), Some(value)) => self.editor.set(gpu, &[key], value),
            (None, Some(value)) => self.editor.set(role, &["gpu"], Value::Map(vec![(key, value), companion])),
            (Some(gpu), None) => self.editor.remove(gpu),
            (None, None) => Ok(Vec::new()),
        })
    }

    pub(super) fn spark_role(&self, index: usize) -> Option<spark::Role<'a>> {
        let group = self.groups.get(index)?;
        spark::Application::of(&self.object)?.roles().find(|role| role.name() == group.role)
    }

    fn in_spark(&self, role: spark::Role<'a>, group: &Group<'a>, kind: FieldKind) -> Option<Spot<'a>> {
        let (stated, keys): (Option<Node<'a>>, &[&str]) = match kind {
            FieldKind::Image => (role.image(), &["image"]),
            FieldKind::Replicas if !role.is_driver() => (None, &["instances"]),
            FieldKind::Cpu => (role.cpu_request(), &["cores"]),
            FieldKind::Memory => (role.heap(), &["memory"]),
            FieldKind::Accelerator => (None, &["gpu", "name"]),
            FieldKind::AcceleratorCount => (None, &["gpu", "quantity"]),
            FieldKind::MachineType if group.pod.get("nodeSelector").is_none() => {
                return Some(self.spot(role.node, &["nodeSelector", Self::machine_type_key(group)]));
            }
            _ => return None,
        };
        Some(stated.map_or_else(|| self.spot(role.node, keys), |stated| self.spot(stated, &[])))
    }
}
