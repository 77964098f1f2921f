//! Released names that the crate itself no longer uses.

use super::{Inspection, Schemas};
use crate::kube::Object;

impl Schemas {
    #[doc(hidden)]
    pub fn inspect<'a>(&'a self, object: &Object<'a>) -> Option<Inspection<'a>> {
        self.check(object, object.adapter().filled_by_webhook)
    }
}
