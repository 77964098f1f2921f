//! What a pod's RuntimeClass adds to it when it is created.

use std::collections::BTreeMap;

use super::{Facts, Found, Listed};
use crate::document::Lookup;
use crate::kube::{Amounts, Kind, Pod, Quantity};

impl<'a> Facts<'a> {
    pub(crate) fn runtime_class(self, pod: &Pod<'a>) -> Option<Listed<'a>> {
        let name = pod.get("runtimeClassName")?;
        match self.find(Kind::RuntimeClass, name.filled()?, name) {
            Found::Listed(class) => Some(class),
            _ => None,
        }
    }

    /// The pod's own `overhead`, or else its RuntimeClass's.
    pub(crate) fn overhead(self, pod: &Pod<'a>) -> Amounts<'a> {
        Amounts::new(pod.get("overhead").or_else(|| self.runtime_class(pod)?.root.at(&["overhead", "podFixed"])))
    }

    /// What the scheduler, a quota and a queue count for the pod.
    pub(crate) fn requests(self, pod: &Pod<'a>) -> BTreeMap<&'a str, Quantity> {
        pod.requests_with(&self.overhead(pod))
    }
}
