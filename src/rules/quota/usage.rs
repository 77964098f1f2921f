//! What pods, claims and other objects are charged, under the names that a ResourceQuota uses.

use std::collections::BTreeMap;

use super::{Admitted, scope};
use crate::document::{Lookup, Node};
use crate::kube::resource::{CPU, EPHEMERAL_STORAGE, MEMORY, PODS, is_extended, is_huge_pages};
use crate::kube::{Amount, Amounts, Kind, Pod, Quantity};
use crate::rules::Context;
use crate::workload::jobset::ReplicatedJob;
use crate::workload::limit_range::InForce;
use crate::workload::ray::RayCluster;
use crate::workload::{Group, Owner, Workload};

pub(super) use crate::rules::k8s::claim::templates as claims;

const STORAGE: &str = "storage";
const OF_STORAGE_CLASS: &str = ".storageclass.storage.k8s.io/";

/// What a key of a quota's `hard` counts.
#[derive(Clone, Copy)]
pub(super) enum Meter<'a> {
    Pods,
    Requests(&'a str),
    Limits(&'a str),
    /// Of one storage class, or of all.
    Claims(Option<&'a str>),
    Storage(Option<&'a str>),
    /// Such as `jobs.batch`. A key that nothing is charged to, as `limits.nvidia.com/gpu`, ends here too.
    Objects(&'a str),
}

impl<'a> Meter<'a> {
    pub fn of(key: &'a str) -> Self {
        let is_compute = |name: &str| matches!(name, CPU | MEMORY | EPHEMERAL_STORAGE);
        let (class, key) = key.split_once(OF_STORAGE_CLASS).map_or((None, key), |(class, key)| (Some(class), key));
        match (key.strip_prefix("count/").unwrap_or(key), key.split_once('.')) {
            (PODS, _) => Self::Pods,
            ("persistentvolumeclaims", _) => Self::Claims(class),
            (_, Some(("requests", STORAGE))) => Self::Storage(class),
            (_, Some(("requests", name))) if is_compute(name) || is_huge_pages(name) || is_extended(name) => {
                Self::Requests(name)
            }
            (_, Some(("limits", name))) if is_compute(name) => Self::Limits(name),
            _ if is_compute(key) || is_huge_pages(key) => Self::Requests(key),
            (objects, _) => Self::Objects(objects),
        }
    }

    /// The resource whose unit its amounts have.
    pub fn resource(self) -> &'a str {
        match self {
            Self::Requests(name) | Self::Limits(name) => name,
            Self::Storage(_) => STORAGE,
            Self::Pods | Self::Claims(_) | Self::Objects(_) => "",
        }
    }

    pub fn is_of_claims(self) -> bool {
        matches!(self, Self::Claims(_) | Self::Storage(_))
    }
}

/// What one pod of a group is charged.
pub(super) struct Usage<'a> {
    requests: BTreeMap<&'a str, Quantity>,
    limits: BTreeMap<&'a str, Quantity>,
    claims: Vec<Node<'a>>,
}

impl<'a> Usage<'a> {
    pub fn of(admitted: &Admitted<'_, 'a>, cx: &Context<'a>) -> Self {
        let pod = &admitted.pod;
        let (requests, mut limits) = (cx.facts.requests(pod), pod_limits(pod));
        for overhead in cx.facts.overhead(pod).iter() {
            if let Some(limit) = limits.get_mut(overhead.name).filter(|limit| limit.is_positive()) {
                *limit += overhead.quantity;
            }
        }
        Self { requests, limits, claims: claims(admitted.group, cx).collect() }
    }

    /// `is_in_scope` tells whether the quota counts the pod itself.
    pub fn on(&self, meter: Meter, quota: InForce, is_in_scope: bool) -> Quantity {
        let claims = |class: Option<&'_ str>| {
            let has_class = |claim: Node| class.is_none() || claim.at(&["spec", "storageClassName"]).str() == class;
            let counted = self.claims.iter().filter(|&&claim| has_class(claim) && scope::counts_claim(quota, claim));
            counted.map(|&claim| claim_size(claim).map(|size| size.quantity).unwrap_or_default()).collect::<Vec<_>>()
        };
        match meter {
            Meter::Claims(class) => Quantity::units(1) * claims(class).len() as u64,
            Meter::Storage(class) => claims(class).into_iter().sum(),
            Meter::Pods if is_in_scope => Quantity::units(1),
            Meter::Requests(name) if is_in_scope => self.requests.get(name).copied().unwrap_or_default(),
            Meter::Limits(name) if is_in_scope => self.limits.get(name).copied().unwrap_or_default(),
            _ => Quantity::ZERO,
        }
    }
}

/// Without overhead. A container that has no limit adds nothing.
pub(super) fn pod_limits<'a>(pod: &Pod<'a>) -> BTreeMap<&'a str, Quantity> {
    let mut limits = pod.peak_of_containers(|container| container.limits.iter().collect());
    limits.extend(pod.pod_level_resources().limits.iter().map(|limit| (limit.name, limit.quantity)));
    limits
}

pub(super) fn claim_size(claim: Node<'_>) -> Option<Amount<'_>> {
    Amounts::new(claim.at(&["spec", "resources", "requests"])).get(STORAGE)
}

/// The least number of such objects that a workload is or makes, pods and claims aside.
pub(super) fn objects(resource: &str, workload: &Workload) -> u64 {
    let object = &workload.object;
    let (plural, group) = resource.split_once('.').unwrap_or((resource, ""));
    if group == object.group && plural.strip_suffix('s').is_some_and(|it| it.eq_ignore_ascii_case(object.kind_name)) {
        return 1;
    }
    let any_owner = |is_it: fn(&Group) -> bool| u64::from(workload.groups.iter().any(is_it));
    let starts_ray = RayCluster::started_by(*object).is_some();
    match (resource, object.kind) {
        ("jobs.batch", Some(Kind::JobSet)) => {
            let jobs = ReplicatedJob::all(object.spec()).map(|job| job.replicas().max(0).unsigned_abs());
            jobs.fold(0, u64::saturating_add)
        }
        ("jobs.batch", _) => any_owner(|group| matches!(group.owner, Owner::Job(_))),
        ("replicasets.apps", _) => any_owner(|group| matches!(group.owner, Owner::ReplicaSet)),
        ("statefulsets.apps", _) => any_owner(|group| matches!(group.owner, Owner::StatefulSet)),
        ("rayclusters.ray.io", _) => starts_ray.into(),
        ("services", Some(Kind::TfJob)) => workload.total_pods(),
        ("services", Some(Kind::SparkApplication | Kind::LeaderWorkerSet)) => 1,
        ("services", _) => starts_ray.into(),
        _ => 0,
    }
}
