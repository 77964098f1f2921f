//! Which of a job's live pods is its chief, by Arena's rule: of the pods with the chief's labels, the newest that
//! is not Pending, or else the newest Pending one.

use std::collections::{BTreeMap, BTreeSet};

use super::roles::{JOB_NAME_LABEL, JOB_ROLE_LABEL, OPERATOR_LABEL, REPLICA_TYPE_LABEL};
use super::{Dialect, arena, elastic, mpi};
use crate::document::{Lookup, Node};
use crate::kube::{Kind, Object};
use crate::workload::{Workload, jobset};

const COMPLETION_INDEX: &str = "batch.kubernetes.io/job-completion-index";
const REPLICA_INDEX: [&str; 3] = ["training.kubeflow.org/replica-index", "tf-replica-index", "pytorch-replica-index"];
const REPLICA_TYPE: [&str; 3] = [REPLICA_TYPE_LABEL, "tf-replica-type", "pytorch-replica-type"];

/// The labels by which controllers name a pod's job, where that is not the pod's direct owner.
const JOB_LABELS: [(&str, Kind); 11] = [
    ("tf-job-name", Kind::TfJob),
    ("pytorch-job-name", Kind::PyTorchJob),
    (mpi::FLAT_NAME_LABEL, Kind::MpiJob),
    (elastic::NAME_LABEL, Kind::ElasticTrainingJob),
    (jobset::NAME_LABEL, Kind::JobSet),
    (jobset::NAME_LABEL, Kind::TrainJob),
    ("volcano.sh/job-name", Kind::VolcanoJob),
    ("sparkoperator.k8s.io/app-name", Kind::SparkApplication),
    ("leaderworkerset.sigs.k8s.io/name", Kind::LeaderWorkerSet),
    ("ray.io/cluster", Kind::RayCluster),
    ("job-name", Kind::Job),
];

/// The Pods among the files, kept beyond their text.
#[derive(Default)]
pub struct LivePods {
    pods: Vec<LivePod>,
    /// Positions in `pods`, under each name that may be their job's.
    by_job: BTreeMap<String, Vec<usize>>,
}

struct LivePod {
    name: String,
    namespace: Option<String>,
    labels: BTreeMap<String, String>,
    /// The kind and the name of each.
    owners: Vec<(String, String)>,
    is_pending: bool,
    /// Always in UTC and in one format, so the text orders as the time does.
    created: String,
}

impl LivePods {
    /// Takes any object, and keeps it if it is a Pod.
    pub fn add(&mut self, object: &Object<'_>) {
        if !object.is(Kind::Pod) {
            return;
        }
        let pod = LivePod::new(object);
        let keys = JOB_LABELS.iter().map(|&(key, _)| key).chain([JOB_NAME_LABEL, "release"]);
        let owners = pod.owners.iter().map(|(_, name)| name.as_str());
        for job in keys.filter_map(|key| pod.label(key)).chain(owners).collect::<BTreeSet<_>>() {
            self.by_job.entry(job.to_owned()).or_default().push(self.pods.len());
        }
        self.pods.push(pod);
    }

    /// The name of the job's chief pod.
    pub fn chief_of(&self, workload: &Workload<'_>) -> Option<&str> {
        let namesakes = self.by_job.get(workload.object.name())?.iter().filter_map(|&index| self.pods.get(index));
        let chiefs = namesakes.filter(|pod| pod.belongs_to(&workload.object) && pod.is_chief_of(workload));
        // Reversed, so that of equals the first wins.
        chiefs.rev().max_by_key(|pod| (!pod.is_pending, &pod.created)).map(|pod| pod.name.as_str())
    }
}

impl LivePod {
    fn new(pod: &Object<'_>) -> Self {
        let text = |node: Option<Node<'_>>| node.str().unwrap_or_default().to_owned();
        let metadata = pod.metadata();
        let owners = metadata.get("ownerReferences").items();
        Self {
            name: pod.name().to_owned(),
            namespace: pod.namespace().map(str::to_owned),
            labels: metadata.get("labels").entries().map(|label| (label.key().into(), label.text().into())).collect(),
            owners: owners.map(|owner| (text(owner.get("kind")), text(owner.get("name")))).collect(),
            is_pending: pod.root.at(&["status", "phase"]).str() == Some("Pending"),
            created: text(metadata.get("creationTimestamp")),
        }
    }

    fn label(&self, key: &str) -> Option<&str> {
        self.labels.get(key).map(String::as_str)
    }

    fn has(&self, key: &str, value: &str) -> bool {
        self.label(key) == Some(value)
    }

    fn belongs_to(&self, job: &Object<'_>) -> bool {
        let name = job.name();
        let is_elsewhere = job.namespace().zip(self.namespace.as_deref()).is_some_and(|(its, own)| its != own);
        let is_owned = self.owners.iter().any(|(kind, owner)| kind == job.kind_name && owner == name);
        let is_labelled = JOB_LABELS.iter().any(|&(key, kind)| job.is(kind) && self.has(key, name));
        let is_arenas = self.has("release", name) && arena::trainers_of(job.kind).any(|app| self.has("app", app));
        let is_kubeflows = Dialect::of(job).is_some_and(|dialect| {
            self.has(JOB_NAME_LABEL, name) && self.label(OPERATOR_LABEL).is_none_or(|by| by == dialect.operator_name)
        });
        !is_elsewhere && (is_owned || is_labelled || is_arenas || is_kubeflows)
    }

    fn is_chief_of(&self, workload: &Workload<'_>) -> bool {
        let job = &workload.object;
        let chief = workload.groups.iter().find(|group| group.is_chief).map(|group| group.role);
        let is_first = |key| self.label(key).is_none_or(|index| index == "0");
        match job.kind {
            Some(Kind::MpiJob) => {
                [mpi::FLAT_ROLE_LABEL, JOB_ROLE_LABEL, REPLICA_TYPE_LABEL].iter().any(|key| self.has(key, "launcher"))
            }
            Some(Kind::ElasticTrainingJob) => self.has(elastic::ROLE_LABEL, "launcher"),
            Some(Kind::VolcanoJob) => self.has("volcano-role", "driver"),
            Some(Kind::SparkApplication) => self.has("spark-role", "driver"),
            Some(Kind::RayCluster) => self.has("ray.io/node-type", "head"),
            Some(Kind::RayJob) => self.has("job-name", job.name()),
            Some(Kind::LeaderWorkerSet) => self.has("leaderworkerset.sigs.k8s.io/worker-index", "0"),
            Some(Kind::Job) => is_first(COMPLETION_INDEX),
            Some(Kind::JobSet | Kind::TrainJob) => {
                let coordinator = jobset::spec_of(workload).get("coordinator");
                let is_at = |key, field| {
                    let wanted = coordinator.get(field).int().unwrap_or_default();
                    self.label(key).is_none_or(|index| index.parse() == Ok(wanted))
                };
                chief.is_some_and(|role| self.has(jobset::JOB_LABEL, role))
                    && is_at("jobset.sigs.k8s.io/job-index", "jobIndex")
                    && is_at(COMPLETION_INDEX, "podIndex")
            }
            _ => {
                // Arena knows no Master in a TFJob, and takes the first worker.
                let has_role = |name: &str| workload.groups.iter().any(|group| group.role.eq_ignore_ascii_case(name));
                let takes_worker = job.is(Kind::TfJob) && !has_role("Chief") && has_role("Worker");
                let Some(role) = (if takes_worker { Some("Worker") } else { chief }) else { return false };
                REPLICA_TYPE.iter().filter_map(|key| self.label(key)).any(|own| own.eq_ignore_ascii_case(role))
                    && REPLICA_INDEX.into_iter().all(is_first)
            }
        }
    }
}
