//! What a shape tells CEL: the types of values, and the names of fields.

use std::sync::LazyLock;

use super::shape::{Form, Shape};
use crate::cel::{Outline, Reading, Schema};

/// Kubernetes' own `PodTemplateSpec`.
pub static POD_TEMPLATE: LazyLock<Shape> = LazyLock::new(|| Shape::of(Form::PodTemplate));

impl Outline for Shape {
    fn names(&self) -> Vec<&str> {
        self.record().map(|record| record.fields().iter().map(|field| &*field.name).collect()).unwrap_or_default()
    }

    fn field(&self, name: &str) -> Option<&dyn Outline> {
        self.record()?.child(name).map(|shape| shape as _)
    }

    fn item(&self) -> Option<&dyn Outline> {
        if let Form::List(item) = &self.form { Some(&**item) } else { None }
    }
}

impl Schema for Shape {
    fn inner(&self, key: &str) -> Option<&dyn Schema> {
        self.child(key).map(|shape| shape as _)
    }

    fn reading(&self) -> Reading {
        match (&self.form, &self.limits) {
            (Form::Number, _) => Reading::Double,
            (Form::Time, _) => Reading::Timestamp,
            (_, Some(limits)) if limits.unique.is_some() => Reading::Unordered,
            (_, limits) => limits.as_ref().map_or(Reading::AsWritten, |limits| limits.reading),
        }
    }
}
