use crate::document::Lookup;
use crate::kube::Kind;
use crate::kube::name::Shape;
use crate::rules::names::{DerivedName, check_group_labels};
use crate::rules::operator::service_name;
use crate::rules::{Context, Reporter};

rule! {
    /// A NIMService's name cannot be used for its Service or its container.
    ///
    /// It may have no dots, and before Kubernetes 1.36 must start with a letter. The container is named `<name>-ctr`, which
    /// leaves 59 characters. With `multiNode` it starts the name of a LeaderWorkerSet instead, and `lws/name` says what room
    /// that leaves.
    ///
    /// ```yaml fails
    /// apiVersion: apps.nvidia.com/v1alpha1
    /// kind: NIMService
    /// metadata: {name: llama-3.1}
    /// spec: {image: {repository: chat, tag: "1.4"}, authSecret: ngc, storage: {emptyDir: {}}}
    /// ```
    /// ```yaml passes
    /// apiVersion: apps.nvidia.com/v1alpha1
    /// kind: NIMService
    /// metadata: {name: llama-3-1}
    /// spec: {image: {repository: chat, tag: "1.4"}, authSecret: ngc, storage: {emptyDir: {}}}
    /// ```
    id: "nim/name",
    severity: Error,
    gate: Operator,
    follows: "NIM Operator 3.1",
    checks: [Kinds(&[Kind::NimService], check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let outcome = "the NIM Operator starts no pods for it";
    let is_for_kserve = cx.object.spec().get("inferencePlatform").str() == Some("kserve");
    let shape = if is_for_kserve { Shape::Dns1035Label } else { service_name(cx) };
    let service = DerivedName { what: "its Service", suffix: "", shape, outcome };
    if service.check(cx, report).is_some() || is_for_kserve {
        return;
    }
    let spec = cx.object.spec();
    if spec.has("multiNode") {
        let size = spec.at(&["multiNode", "parallelism", "pipeline"]);
        check_group_labels("-lws", spec.get("replicas"), size, cx, report);
    } else {
        DerivedName { what: "its container", suffix: "-ctr", shape: Shape::DnsLabel, outcome }.check(cx, report);
    }
}
