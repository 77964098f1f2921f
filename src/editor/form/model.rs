//! The form as every host sees it. A finding is given by its index among the report's diagnostics.

use serde::{Deserialize, Serialize};

use crate::diagnostic::{ObjectId, Report};

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify), tsify(missing_as_null))]
#[serde(rename_all = "camelCase")]
pub struct Form {
    /// What `check` gives for the same text.
    pub report: Report,
    /// Every job in the text.
    pub jobs: Vec<ObjectId>,
    pub job: Option<JobForm>,
    /// The finding that keeps the text from being read, if that is why there is no job.
    pub waits_for: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct JobForm {
    /// Among the form's `jobs`.
    pub index: usize,
    pub kind: String,
    /// Its name and namespace.
    pub fields: Vec<Field>,
    pub labels: Vec<LabelForm>,
    /// False for a kind that has no labels.
    pub takes_labels: bool,
    pub roles: Vec<RoleForm>,
    /// How many labels and roles are left out, of a job that has more than a form can show.
    pub omitted: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct LabelForm {
    pub key: Field,
    pub value: Field,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct RoleForm {
    pub name: String,
    pub chief: bool,
    /// How many pods it has, which can be a multiple of its replicas.
    pub pods: u32,
    /// Those of its main container and its pod. A role that is always one pod has no replicas.
    pub fields: Vec<Field>,
    /// Those within the role that belong to none of its fields.
    pub findings: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify), tsify(missing_as_null))]
pub struct Field {
    pub id: FieldId,
    /// Empty when it is not set.
    pub value: String,
    /// Where it is written, or would be, as findings give it. CPU can stand as both a request and a limit.
    pub paths: Vec<String>,
    pub findings: Vec<usize>,
    /// Why it cannot be changed through the form.
    pub locked: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct FieldId {
    pub kind: FieldKind,
    /// Which label or role. 0 for the name and the namespace.
    pub index: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub enum FieldKind {
    Name,
    Namespace,
    LabelKey,
    LabelValue,
    Image,
    Replicas,
    Cpu,
    Memory,
    /// The name of a resource, such as `nvidia.com/gpu`.
    Accelerator,
    AcceleratorCount,
    /// The instance type that the pod's node selector asks for.
    MachineType,
}

/// A new value for a field. The key of the label after the last one adds a label.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify), tsify(missing_as_null))]
pub struct Change {
    /// Among the form's `jobs`.
    pub job: usize,
    pub field: FieldId,
    /// Nothing takes the field out of the text. So does an empty value, except that of a label.
    pub value: Option<String>,
}
