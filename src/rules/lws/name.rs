use super::{KINDS, REFUSED};
use crate::document::Lookup;
use crate::kube::name::Shape;
use crate::rules::names::{DerivedName, check_group_labels};
use crate::rules::{Context, Reporter};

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
    if service.check(cx, report).is_none() {
        let spec = cx.object.spec();
        check_group_labels("", spec.get("replicas"), spec.at(&["leaderWorkerTemplate", "size"]), cx, report);
    }
}
