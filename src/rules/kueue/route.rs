//! A job's way to its ClusterQueue, through the LocalQueue that it names.

use super::config::{is_surely_judged, manages_namespace};
use crate::cluster::Found;
use crate::document::{Lookup, Node};
use crate::kube::Kind;
use crate::kube::label::KUEUE_QUEUE;
use crate::kube::name::Shape;
use crate::rules::Context;
use crate::rules::quota::is_stored;
use crate::workload::queue::managed_metadata;

const PREBUILT_WORKLOAD: &str = "kueue.x-k8s.io/prebuilt-workload-name";

/// A job that goes to a LocalQueue.
#[derive(Clone, Copy)]
pub(super) struct Submission<'a> {
    pub queue: &'a str,
    /// The label, or the job's name when it goes to `default` for want of one.
    pub place: Node<'a>,
    pub metadata: Node<'a>,
    pub is_in_doubt: bool,
}

impl<'a> Submission<'a> {
    pub fn of(cx: &Context<'a>) -> Option<Self> {
        // What another object made is admitted as a part of that object.
        if cx.object.metadata().has("ownerReferences") {
            return None;
        }
        let (kueue, metadata) = (cx.object.adapter().kueue?, managed_metadata(&cx.object)?);
        let label = metadata.get("labels").get(KUEUE_QUEUE).filter(|label| label.str() != Some(""));
        let (queue, place) = match label {
            Some(label) => (label.str().filter(|name| Shape::DnsSubdomain.check(name).is_ok())?, label),
            None => {
                let is_exempt = matches!(cx.object.namespace(), Some("kube-system" | "kueue-system"));
                if is_exempt || !cx.facts.has_any(Kind::LocalQueue) {
                    return None;
                }
                let place = cx.object.name_node()?;
                cx.facts.find(Kind::LocalQueue, "default", place).root().map(|_| ("default", place))?
            }
        };
        let is_judged = is_surely_judged(cx)?;
        if !is_judged && manages_namespace(cx) == Some(false) {
            return None;
        }
        let may_be_unmanaged = !is_judged || (label.is_none() && kueue.gates_pods);
        // A Workload that was made beforehand has a queue and pod sets of its own.
        let is_prebuilt = ["labels", "annotations"].iter().any(|key| metadata.get(key).has(PREBUILT_WORKLOAD));
        let has_doubtful_config = cx.facts.kueue_config(place).is_some_and(|config| !config.is_sure);
        // A stored job may have been admitted already.
        let is_in_doubt = may_be_unmanaged || is_prebuilt || has_doubtful_config || is_stored(cx);
        Some(Self { queue, place, metadata, is_in_doubt })
    }

    /// Looks an object up on the job's way, and notes any doubt about it.
    pub fn follow(&mut self, kind: Kind, name: &str, cx: &Context<'a>) -> Found<'a> {
        let found = cx.facts.find(kind, name, self.place);
        if let Found::Listed(listed) = found {
            let namespace = listed.root.at(&["metadata", "namespace"]).filled();
            self.is_in_doubt |= listed.is_in_other_file || (kind.is_namespaced() && namespace != cx.object.namespace());
        }
        found
    }

    /// The job and its ClusterQueue, if the way there is known.
    pub fn routed(cx: &Context<'a>) -> Option<(Self, Node<'a>)> {
        let mut job = Self::of(cx)?;
        let local = job.follow(Kind::LocalQueue, job.queue, cx).root()?;
        let queue = job.follow(Kind::ClusterQueue, local.at(&["spec", "clusterQueue"]).filled()?, cx).root()?;
        Some((job, queue))
    }
}
