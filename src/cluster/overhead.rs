//! What a pod's RuntimeClass adds to it when it is created.

use std::collections::BTreeMap;

use super::{Facts, Found, Listed};
use crate::document::{Lookup, Node};
use crate::kube::{Amounts, Kind, Pod, Quantity};

impl<'a> Facts<'a> {
    /// One in another of the checked files does not count, as it may be meant for another cluster.
    pub(crate) fn runtime_class(self, pod: &Pod<'a>) -> Option<Node<'a>> {
        let name = pod.get("runtimeClassName")?;
        match self.find(Kind::RuntimeClass, name.filled()?, name) {
            Found::Listed(Listed { root, is_in_other_file: false, .. }) => Some(root),
            _ => None,
        }
    }

    /// The pod's own `overhead`, or else its RuntimeClass's.
    pub(crate) fn overhead(self, pod: &Pod<'a>) -> Amounts<'a> {
        Amounts::new(pod.get("overhead").or_else(|| self.runtime_class(pod).at(&["overhead", "podFixed"])))
    }

    /// What the scheduler, a quota and a queue count for the pod.
    pub(crate) fn requests(self, pod: &Pod<'a>) -> BTreeMap<&'a str, Quantity> {
        pod.requests_with(&self.overhead(pod))
    }
}
