//! A NodePool that lists no instance types, and so may launch one that the catalog lacks.

use super::{NodeTemplate, Requirement};
use crate::cluster::Label;
use crate::cluster::labels::INSTANCE_TYPE;

pub(crate) struct OpenPool {
    pub name: String,
    /// It says nothing of its machines but their architecture, so they may be of any size.
    pub allows_any_size: bool,
    /// What it allows under the keys of its requirements.
    allowed: Vec<(String, Label)>,
}

impl OpenPool {
    pub(super) fn of(name: &str, template: &NodeTemplate<'_>) -> Option<Self> {
        if template.aws_domain().is_none() || template.listed_types().is_some() {
            return None;
        }
        let keys = || template.requirements.iter().map(|requirement| requirement.key);
        let sets_ceiling = |it: &Requirement<'_>| {
            it.key.contains("/instance-") && matches!(it.operator, "In" | "Lt" | "Lte" | "DoesNotExist")
        };
        Some(Self {
            name: name.to_owned(),
            allows_any_size: !template.requirements.iter().any(sets_ceiling),
            allowed: keys().map(|key| (key.to_owned(), template.label(key))).collect(),
        })
    }

    /// Whether it may launch a machine with this label.
    pub fn may_launch(&self, key: &str, value: &str) -> bool {
        let family = if key == INSTANCE_TYPE { value.split('.').next() } else { None };
        self.allowed.iter().all(|(own_key, label)| {
            let value = match family {
                _ if own_key == key => value,
                Some(family) if own_key.ends_with("/instance-family") => family,
                _ => return true,
            };
            match label {
                Label::Is(only) => only == value,
                Label::OneOf(values) => values.iter().any(|it| it == value),
                Label::AnyBut(values) => values.iter().all(|it| it != value),
                Label::Absent => false,
            }
        })
    }
}
