//! The JobSet that these rules look at: the object itself, a runtime's template, or what a TrainJob becomes.

use std::collections::BTreeSet;

use crate::diagnostic::words::{closest, or_list, quote};
use crate::document::{Lookup, Node};
use crate::kube::Kind;
use crate::rules::{Context, Finding, Reporter};
use crate::workload::jobset::{ReplicatedJob, spec_of};

pub const KINDS: &[Kind] = &[Kind::JobSet, Kind::TrainJob, Kind::TrainingRuntime, Kind::ClusterTrainingRuntime];

/// A help text names no more jobs than this, and no typo is sought among more.
const MOST_SUGGESTED: usize = 12;

pub struct JobSet<'a> {
    pub spec: Node<'a>,
    /// It is a runtime's: its name, its counts and its mounts are still up to a TrainJob.
    pub is_template: bool,
    /// Its runtime lies in another file, which may be meant for another cluster.
    pub is_in_doubt: bool,
    /// What follows "so".
    pub outcome: &'static str,
}

impl<'a> JobSet<'a> {
    pub fn of(cx: &Context<'a>) -> Option<Self> {
        let workload = cx.workload?;
        let (is_template, outcome) = match cx.object.kind? {
            Kind::JobSet => (false, "the JobSet is refused"),
            Kind::TrainJob => (false, "its JobSet is refused and no pod starts"),
            _ => (true, "no TrainJob can run on this runtime"),
        };
        let is_in_doubt = workload.base.is_some_and(|base| base.listed.is_in_other_file);
        Some(Self { spec: spec_of(workload)?, is_template, is_in_doubt, outcome })
    }

    pub fn jobs(&self) -> impl Iterator<Item = ReplicatedJob<'a>> + Clone + use<'a> {
        ReplicatedJob::all(Some(self.spec))
    }

    /// `None` if there is no entry, or one has no name. That is then the fault, and not the references to it.
    pub fn job_names(&self) -> Option<BTreeSet<&'a str>> {
        let jobs = Some(self.spec.get("replicatedJobs").items()).filter(|jobs| !jobs.is_empty())?;
        jobs.map(|job| job.get("name").str()).collect()
    }

    pub fn failure_rules(&self) -> impl Iterator<Item = Node<'a>> + use<'a> {
        self.spec.at(&["failurePolicy", "rules"]).items()
    }

    /// The entries that the success policy and the failure rules name.
    pub fn targets(&self) -> impl Iterator<Item = Node<'a>> + use<'a> {
        let policies = self.spec.get("successPolicy").into_iter().chain(self.failure_rules());
        policies.flat_map(|policy| policy.get("targetReplicatedJobs").items())
    }

    pub fn refuse<'r>(&self, report: &'r mut Reporter<'_>, node: Node<'_>, problem: &str) -> &'r mut Finding {
        report.at(node, format!("{problem}, so {}", self.outcome)).warning_if(self.is_in_doubt)
    }

    /// For a field that may be missing.
    pub fn refuse_field<'r>(
        &self,
        report: &'r mut Reporter<'_>,
        (parent, field): (Node<'_>, &str),
        problem: &str,
    ) -> &'r mut Finding {
        report.at_field(parent, field, format!("{problem}, so {}", self.outcome)).warning_if(self.is_in_doubt)
    }

    /// Reports a name that is none of `jobs`.
    pub fn refuse_unknown_job(&self, report: &mut Reporter<'_>, name: Node<'_>, jobs: &BTreeSet<&str>) {
        let finding = self.refuse(report, name, &format!("No entry of `replicatedJobs` is named {}", name.describe()));
        let candidates = jobs.iter().copied().take(MOST_SUGGESTED);
        match closest(name.text(), candidates.clone()) {
            Some(meant) => {
                let advice = format!("Write {}", quote(meant));
                finding.help(advice.clone()).replacement(advice, false, name, meant.into())
            }
            None => finding.help(format!("Name {}", or_list(candidates.map(quote)))),
        };
    }
}
