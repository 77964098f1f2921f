//! A TrainJob says most things under `trainer`, and chooses nodes through a patch to its runtime.

use super::spots::{Job, Spot};
use super::{FieldId, FieldKind};
use crate::cluster::labels::INSTANCE_TYPE;
use crate::document::edit::{Edits, Value};
use crate::document::{Lookup, Node};
use crate::workload::trainer::{self, NODE, patched_jobs};

/// Trainer wants each patch signed with a domain and a path.
const MANAGER: &str = "willrun.local/form";
const SELECTOR: [&str; 6] = ["template", "spec", "template", "spec", "nodeSelector", INSTANCE_TYPE];
/// The manager, the job's name and the machine type.
const VALUES_IN_OWN_PATCH: usize = 3;

impl<'a> Job<'_, 'a> {
    pub(super) fn is_trainer(&self, role: usize) -> bool {
        self.groups.get(role).is_some_and(|group| trainer::is_trainer(&self.object, group))
    }

    pub(super) fn in_trainer(&self, id: FieldId) -> Option<Vec<Spot<'a>>> {
        let root = self.object.root;
        Some(match id.kind {
            FieldKind::Image => vec![self.spot(root, &["spec", "trainer", "image"])],
            FieldKind::Replicas => vec![self.spot(root, &["spec", "trainer", "numNodes"])],
            FieldKind::MachineType => vec![match self.node_patch() {
                Some(job) => self.spot(job, &SELECTOR),
                None => Spot { value: None, ..self.spot(root, &["spec", "runtimePatches"]) },
            }],
            _ => self.amounts(root, &["spec", "trainer", "resourcesPerNode"], self.resource(id)?),
        })
    }

    /// The form's own patch comes and goes with the machine type. `None` leaves the change to the field's spot.
    pub(super) fn change_patch(&self, id: FieldId, machine: Option<&str>) -> Option<Edits> {
        if id.kind != FieldKind::MachineType || !self.is_trainer(id.index) {
            return None;
        }
        let spec = self.object.spec()?;
        let patches = spec.get("runtimePatches");
        match (self.node_patch(), machine) {
            (None, Some(machine)) => Some(self.editor.append(spec, &["runtimePatches"], own_patch(machine))),
            (None, None) => Some(Ok(Vec::new())),
            (Some(_), Some(_)) => None,
            (Some(_), None) => {
                let own = patches.items().find(|patch| patch.get("manager").str() == Some(MANAGER));
                let own = own.filter(|&patch| count_values(patch) == VALUES_IN_OWN_PATCH)?;
                Some(self.editor.remove(patches.filter(|list| list.items().len() == 1).unwrap_or(own)))
            }
        }
    }

    /// Of several, the last has the last word.
    fn node_patch(&self) -> Option<Node<'a>> {
        patched_jobs(self.object.spec()).filter(|job| job.name == NODE).last().map(|job| job.node)
    }
}

fn own_patch(machine: &str) -> Value<'_> {
    let template = nested(&SELECTOR[1..], Value::String(machine));
    let job = Value::Map(vec![("name", Value::String(NODE)), ("template", template)]);
    let runtime = nested(&["template", "spec", "replicatedJobs"], Value::List(vec![job]));
    Value::Map(vec![("manager", Value::String(MANAGER)), ("trainingRuntimeSpec", runtime)])
}

fn nested<'v>(keys: &[&'v str], value: Value<'v>) -> Value<'v> {
    keys.iter().rfold(value, |inner, &key| Value::Map(vec![(key, inner)]))
}

fn count_values(node: Node<'_>) -> usize {
    node.entries().chain(node.items()).map(count_values).sum::<usize>().max(1)
}
