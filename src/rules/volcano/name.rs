use super::{JOB, REFUSED};
use crate::document::Lookup;
use crate::kube::name::Shape;
use crate::rules::names::DerivedName;
use crate::rules::operator::service_name;
use crate::rules::{Context, Reporter};
use crate::workload::count;
use crate::workload::volcano::tasks;

rule! {
    /// A Volcano Job's name leaves no room for the names of its pods.
    ///
    /// Pods are named `<job>-<task>-<index>`, in 63 characters at most. The `svc` plugin, which the `tensorflow`,
    /// `pytorch`, `mpi` and `ray` plugins switch on, also makes a Service and host names, and these allow no dot.
    ///
    /// ```yaml fails
    /// apiVersion: batch.volcano.sh/v1alpha1
    /// kind: Job
    /// metadata: {name: llama-3.1}
    /// spec:
    ///   plugins: {svc: []}
    ///   tasks:
    ///   - {replicas: 2, template: {spec: {containers: [{name: a, image: a, resources: {limits: {cpu: 4}}}]}}}
    /// ```
    /// ```yaml passes
    /// apiVersion: batch.volcano.sh/v1alpha1
    /// kind: Job
    /// metadata: {name: llama-3-1}
    /// spec:
    ///   plugins: {svc: []}
    ///   tasks:
    ///   - {replicas: 2, template: {spec: {containers: [{name: a, image: a, resources: {limits: {cpu: 4}}}]}}}
    /// ```
    id: "volcano/name",
    severity: Error,
    gate: Pods,
    follows: "Volcano 1.15",
    checks: [Kinds(JOB, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let (spec, all_tasks) = (cx.object.spec(), || tasks(cx.object.spec(), cx.facts.arena));
    // The webhook tries each task's position where a pod's index will stand.
    let tried = all_tasks().enumerate().map(|(position, (name, _))| format!("-{name}-{position}"));
    let suffix = tried.max_by_key(String::len).unwrap_or_default();
    let pods = DerivedName { what: "its pods", suffix: &suffix, shape: Shape::LabelWord, outcome: REFUSED };
    let has_service =
        ["svc", "tensorflow", "pytorch", "mpi", "ray"].iter().any(|&p| spec.get("plugins").entry(p).is_some());
    if pods.check(cx, report).is_some() || !has_service {
        return;
    }
    let outcome = "its pods are never created";
    let service = DerivedName { what: "its Service", suffix: "", shape: service_name(cx), outcome };
    let hosts = all_tasks()
        .filter(|(_, task)| task.at(&["template", "spec", "hostname"]).filled().is_none())
        .filter_map(|(name, task)| Some(format!("-{name}-{}", count(task.get("replicas"))?.checked_sub(1)?)));
    if let (None, Some(suffix)) = (service.check(cx, report), hosts.max_by_key(String::len)) {
        let outcome = "that pod is never created";
        DerivedName { what: "the last pod's host", suffix: &suffix, shape: Shape::DnsLabel, outcome }.check(cx, report);
    }
}
