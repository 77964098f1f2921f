//! Keeps released names working.

use super::{Inspection, Schemas};
use crate::kube::{Kind, Object};

impl Schemas {
    #[doc(hidden)]
    pub fn slip_in_type(&self, object: &Object<'_>) -> Option<(&'static str, Kind)> {
        self.typo_in_type(object)
    }

    #[doc(hidden)]
    pub fn inspect<'a>(&'a self, object: &Object<'a>) -> Option<Inspection<'a>> {
        self.check(object, object.adapter().filled_by_webhook)
    }
}
