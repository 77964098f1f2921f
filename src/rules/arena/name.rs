use crate::document::Lookup;
use crate::kube::Kind;
use crate::kube::name::Shape;
use crate::rules::names::DerivedName;
use crate::rules::{Context, Reporter};
use crate::workload::Workload;
use crate::workload::kubeflow::arena;

rule! {
    /// A job with Arena's labels has a name that Arena does not take.
    ///
    /// `arena submit` allows 49 lower-case letters, digits and `-`, to leave room for the names that are made from
    /// it. The server does not check this, so `kubectl apply` may still start the job.
    ///
    /// ```yaml fails
    /// apiVersion: kubeflow.org/v1alpha1
    /// kind: MPIJob
    /// metadata: {name: bert.v2, labels: {app: mpijob, release: bert.v2}}
    /// spec: {replicas: 2, template: {spec: {containers: [{name: mpi, image: "m:5", resources: {limits: {cpu: 1}}}]}}}
    /// ```
    /// ```yaml passes
    /// apiVersion: kubeflow.org/v1alpha1
    /// kind: MPIJob
    /// metadata: {name: bert-v2, labels: {app: mpijob, release: bert-v2}}
    /// spec: {replicas: 2, template: {spec: {containers: [{name: mpi, image: "m:5", resources: {limits: {cpu: 1}}}]}}}
    /// ```
    id: "arena/name",
    severity: Warning,
    gate: Operator,
    follows: "Arena 0.15",
    checks: [Workload(check)],
}

const LONGEST_NAME: usize = 49;

fn check(workload: &Workload, cx: &Context, report: &mut Reporter) {
    let job = &workload.object;
    // Arena's cron controller makes longer names itself.
    if arena::trainer(job).is_none() || job.label("createdBy").str() == Some("Cron") {
        if job.is(Kind::ElasticTrainingJob) || (job.is(Kind::MpiJob) && job.version == "v1alpha1") {
            let outcome = "its pods may be refused";
            DerivedName { what: "a label of its pods", suffix: "", shape: Shape::LabelWord, outcome }.check(cx, report);
        }
        return;
    }
    if job.adapter().arena_trainers.is_empty() {
        return;
    }
    let Some(node) = job.name_node() else { return };
    let name = job.stored_name();
    let fault = match Shape::DnsLabel.check(&name) {
        _ if name.len() > LONGEST_NAME => format!("has {} characters, and {LONGEST_NAME} is the most", name.len()),
        Err(fault) => fault.to_string(),
        Ok(()) => return,
    };
    report
        .at(node, format!("The name {fault}, so `arena submit` refuses it"))
        .help(format!("Use up to {LONGEST_NAME} lower-case letters, digits and `-`"));
}
