use crate::diagnostic::words::{or_list, quote};
use crate::document::Lookup;
use crate::rules::{Context, Reporter};
use crate::workload::Workload;
use crate::workload::kubeflow::arena;

rule! {
    /// A job has Arena's labels, but not the values by which Arena finds it.
    ///
    /// `app` names the trainer of the job's kind, and `release` is the job's name. They go stale when a manifest
    /// is copied and renamed.
    ///
    /// ```yaml fails
    /// apiVersion: kubeflow.org/v1alpha1
    /// kind: MPIJob
    /// metadata: {name: bert-v2, labels: {app: mpijob, release: bert, createdBy: MPIJob}}
    /// spec: {replicas: 2, template: {spec: {containers: [{name: mpi, image: "m:5", resources: {limits: {cpu: 1}}}]}}}
    /// ```
    /// ```yaml passes
    /// apiVersion: kubeflow.org/v1alpha1
    /// kind: MPIJob
    /// metadata: {name: bert-v2, labels: {app: mpijob, release: bert-v2, createdBy: MPIJob}}
    /// spec: {replicas: 2, template: {spec: {containers: [{name: mpi, image: "m:5", resources: {limits: {cpu: 1}}}]}}}
    /// ```
    id: "arena/unlisted",
    severity: Warning,
    gate: Operator,
    follows: "Arena 0.15",
    checks: [Workload(check)],
}

fn check(workload: &Workload, _: &Context, report: &mut Reporter) {
    let job = &workload.object;
    let trainers = || arena::trainers_of(job.kind);
    // Any Helm chart may set `app` and `release`; `createdBy` shows that they are Arena's.
    let is_submitted = job.label("createdBy").str().is_some_and(|creator| creator != "Cron");
    if !is_submitted || arena::trainer(job).is_none() || trainers().next().is_none() {
        return;
    }
    if let Some(app) = job.label("app").filter(|app| trainers().all(|trainer| trainer != app.text())) {
        report
            .at(app, format!("`app` is {} on a {}, so `arena list` leaves the job out", app.describe(), job.kind_name))
            .help(format!("Write {}", or_list(trainers().map(quote))));
    }
    let name = job.metadata().get("name").filled();
    if let Some((release, name)) = job.label("release").zip(name).filter(|(release, name)| release.text() != *name) {
        let (stale, name) = (release.describe(), quote(name));
        report
            .at(release, format!("`release` is {stale}, but the job is {name}, so Arena does not find it by name"))
            .help(format!("Write {name}, here and in the labels of its pods"));
    }
}
