//! Where Kueue looks for a job's queue, and where that queue has the pods run.

use super::adapter::Unit;
use crate::cluster::Facts;
use crate::document::{Lookup, Node};
use crate::kube::label::KUEUE_QUEUE;
use crate::kube::{Kind, Object};

pub(crate) const MULTIKUEUE: &str = "kueue.x-k8s.io/multikueue";
pub(crate) const PROVISIONING: &str = "kueue.x-k8s.io/provisioning-request";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Destination {
    /// The nodes in the cluster facts.
    KnownNodes,
    /// Its operator or a check has them created first, or may: we were not told the check's controller.
    NewNodes,
    /// MultiKueue sends the job to a worker cluster.
    OtherCluster,
}

/// The `metadata` in which Kueue looks for its labels. `None` for an object that it does not manage.
pub(crate) fn managed_metadata<'a>(object: &Object<'a>) -> Option<Node<'a>> {
    let kueue = object.adapter().kueue.filter(|kueue| !(kueue.leaves_alone)(object))?;
    let own = object.root.at(kueue.metadata);
    if kueue.unit != Unit::OnePod || own.get("labels").has(KUEUE_QUEUE) {
        return own;
    }
    // Pods that are admitted one by one may bring the label from their template.
    object.spec().at(&["template", "metadata"]).filter(|it| it.get("labels").has(KUEUE_QUEUE)).or(own)
}

/// The names of a ClusterQueue's admission checks in either version, each with its `onFlavors`.
pub(crate) fn admission_checks(queue: Node<'_>) -> impl Iterator<Item = (&str, Option<Node<'_>>)> {
    let by_strategy = queue.at(&["spec", "admissionChecksStrategy", "admissionChecks"]).items();
    let by_strategy = by_strategy.map(|check| (check.get("name").str().unwrap_or_default(), check.get("onFlavors")));
    queue.at(&["spec", "admissionChecks"]).items().map(|name| (name.text(), None)).chain(by_strategy)
}

pub(crate) fn controller_of<'a>(check: &str, queue: Node<'a>, facts: Facts<'a>) -> Option<&'a str> {
    facts.find(Kind::AdmissionCheck, check, queue).root().at(&["spec", "controllerName"]).filled()
}

impl Destination {
    pub(crate) fn of<'a>(object: &Object<'a>, facts: Facts<'a>) -> Self {
        let spec = object.spec();
        if spec.get("managedBy").or(spec.at(&["runPolicy", "managedBy"])).str() == Some(MULTIKUEUE) {
            return Self::OtherCluster;
        }
        if (object.adapter().starts_own_nodes)(object) {
            return Self::NewNodes;
        }
        let Some(queue) = cluster_queue(object, facts) else {
            // A queue that could not be read may have any check.
            let is_unread = |kind| facts.cluster.assumptions.partial.contains(kind);
            let may_be_unread = [Kind::LocalQueue, Kind::ClusterQueue].iter().any(is_unread)
                && managed_metadata(object).get("labels").has(KUEUE_QUEUE);
            return if may_be_unread { Self::NewNodes } else { Self::KnownNodes };
        };
        let of_check = |(check, _)| match controller_of(check, queue, facts) {
            Some(MULTIKUEUE) => Self::OtherCluster,
            Some(PROVISIONING) | None => Self::NewNodes,
            Some(_) => Self::KnownNodes,
        };
        admission_checks(queue).map(of_check).max().unwrap_or(Self::KnownNodes)
    }
}

/// Whether Kueue may manage the object, by a label or through the LocalQueue `default`.
pub(crate) fn may_be_queued<'a>(object: &Object<'a>, facts: Facts<'a>) -> bool {
    managed_metadata(object).get("labels").has(KUEUE_QUEUE) || cluster_queue(object, facts).is_some()
}

fn cluster_queue<'a>(object: &Object<'a>, facts: Facts<'a>) -> Option<Node<'a>> {
    if !facts.has_any(Kind::LocalQueue) {
        return None;
    }
    let name = managed_metadata(object)?.get("labels").get(KUEUE_QUEUE).filled().unwrap_or("default");
    let local = facts.find(Kind::LocalQueue, name, object.root).root()?;
    facts.find(Kind::ClusterQueue, local.at(&["spec", "clusterQueue"]).filled()?, object.root).root()
}
