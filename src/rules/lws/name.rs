use super::{KINDS, REFUSED};
use crate::document::Lookup;
use crate::kube::name::Shape;
use crate::rules::names::{DerivedName, check_revision_label};
use crate::rules::{Context, Reporter};
use crate::workload::count;

rule! {
    /// A LeaderWorkerSet's name cannot be used for its Service or its pods.
    ///
    /// The name must be a DNS label that starts with a letter. Each worker also gets a label made of the name, its
    /// group's index and a hash of up to 10 characters, which leaves 50 for the name with up to ten groups. Up to three
    /// characters more give a warning, since the hash may be shorter.
    ///
    /// ```yaml fails
    /// apiVersion: leaderworkerset.x-k8s.io/v1
    /// kind: LeaderWorkerSet
    /// metadata: {name: llama-3.1}
    /// spec:
    ///   leaderWorkerTemplate:
    ///     workerTemplate: {spec: {containers: [{name: serve, image: serve, resources: {limits: {cpu: 4}}}]}}
    /// ```
    /// ```yaml passes
    /// apiVersion: leaderworkerset.x-k8s.io/v1
    /// kind: LeaderWorkerSet
    /// metadata: {name: llama-3-1}
    /// spec:
    ///   leaderWorkerTemplate:
    ///     workerTemplate: {spec: {containers: [{name: serve, image: serve, resources: {limits: {cpu: 4}}}]}}
    /// ```
    id: "lws/name",
    severity: Error,
    gate: Operator,
    follows: "LeaderWorkerSet 0.10",
    checks: [Kinds(KINDS, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let service = DerivedName { what: "its Service", suffix: "", shape: Shape::Dns1035Label, outcome: REFUSED };
    let groups = count(cx.object.spec().get("replicas")).unwrap_or(1);
    if service.check(cx, report).is_some() || groups == 0 {
        return;
    }
    let has_workers = count(cx.object.spec().at(&["leaderWorkerTemplate", "size"])) > Some(1);
    check_revision_label(&if has_workers { format!("-{}", groups - 1) } else { String::new() }, cx, report);
}
