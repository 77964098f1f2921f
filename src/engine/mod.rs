//! Checks and plans files against one cluster and config. Every host comes in here.

mod file;
mod inspect;
mod plan;
pub mod recipe;
mod settle;
mod setup;
mod source;

pub use plan::{GroupPlan, Plan, PlanOptions, PlanOrder, Totals, WorkloadPlan};
pub use setup::{Setup, SetupError};
pub use source::{Siblings, Source};

use crate::cluster::Cluster;
use crate::diagnostic::{Diagnostic, Report};
use crate::policy::{Config, Level};
use crate::rules::Rule;

/// The cluster facts and the config, prepared once. It never changes, and threads may share it.
pub struct Engine {
    cluster: Cluster,
    config: Config,
    /// The rules that are not off, those that speak first at the front.
    rules: Vec<(&'static Rule, Level)>,
    cluster_findings: Vec<Diagnostic>,
}

#[derive(Clone, Copy, Default)]
pub struct CheckOptions<'s> {
    /// Files beside the checked ones. They give context, such as a runtime, and are not checked themselves.
    pub siblings: &'s [Source<'s>],
}

impl Engine {
    /// The report begins with the findings in the cluster's own files.
    pub fn check(&self, sources: &[Source<'_>], options: &CheckOptions<'_>) -> Report {
        let siblings = Siblings::gather(sources.iter().chain(options.siblings));
        let mut report = self.cluster_report(sources);
        for (index, source) in sources.iter().enumerate() {
            report.absorb(self.check_file(source, index, &siblings));
        }
        report
    }

    /// The findings in those cluster files that are not among `checked` too.
    pub fn cluster_report(&self, checked: &[Source<'_>]) -> Report {
        let mut report = Report::default();
        for same_file in self.cluster_findings.chunk_by(|a, b| a.file == b.file) {
            if checked.iter().all(|source| source.name != same_file[0].file) {
                same_file.iter().for_each(|finding| report.add(finding.clone()));
            }
        }
        report
    }
}
