//! A job's way to its ClusterQueue, through the LocalQueue that it names.

use crate::cluster::Found;
use crate::document::{Lookup, Node};
use crate::kube::label::KUEUE_QUEUE;
use crate::kube::name::Shape;
use crate::kube::{Kind, Object};
use crate::rules::Context;
use crate::rules::quota::is_stored;

/// The `metadata` in which Kueue looks for its labels. `None` for a kind that it does not manage.
pub(super) fn managed_metadata<'a>(object: &Object<'a>) -> Option<Node<'a>> {
    let of_template = object.spec().at(&["template", "metadata"]).filter(|it| it.get("labels").has(KUEUE_QUEUE));
    match object.kind? {
        Kind::CronJob => object.spec().at(&["jobTemplate", "metadata"]),
        Kind::Deployment if object.label(KUEUE_QUEUE).is_none() => of_template.or(object.metadata()),
        Kind::MpiJob if object.version != "v2beta1" => None,
        Kind::Pod
        | Kind::Job
        | Kind::Deployment
        | Kind::StatefulSet
        | Kind::JobSet
        | Kind::LeaderWorkerSet
        | Kind::RayCluster
        | Kind::RayJob
        | Kind::RayService
        | Kind::TrainJob
        | Kind::SparkApplication
        | Kind::TfJob
        | Kind::PyTorchJob
        | Kind::XgBoostJob
        | Kind::PaddleJob
        | Kind::JaxJob
        | Kind::MpiJob => object.metadata(),
        _ => None,
    }
}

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
        let metadata = managed_metadata(&cx.object).filter(|_| !cx.object.metadata().has("ownerReferences"))?;
        let label = metadata.get("labels").get(KUEUE_QUEUE).filter(|label| label.str() != Some(""));
        let (queue, place) = match label {
            Some(label) => (label.str().filter(|name| Shape::DnsSubdomain.check(name).is_ok())?, label),
            None => {
                let is_exempt = matches!(cx.object.namespace(), Some("kube-system" | "kueue-system"));
                let place = cx.object.name_node().filter(|_| !is_exempt && cx.facts.has_any(Kind::LocalQueue))?;
                cx.facts.find(Kind::LocalQueue, "default", place).root().map(|_| ("default", place))?
            }
        };
        let is_served_pod_by_pod =
            matches!(cx.object.kind, Some(Kind::Pod | Kind::Deployment | Kind::StatefulSet | Kind::LeaderWorkerSet));
        // Sites often leave these integrations off, and a stored job may have been admitted already.
        let may_be_unmanaged = cx.object.is(Kind::SparkApplication) || (label.is_none() && is_served_pod_by_pod);
        Some(Self { queue, place, metadata, is_in_doubt: may_be_unmanaged || is_stored(cx) })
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
