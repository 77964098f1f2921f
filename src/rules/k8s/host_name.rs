use crate::kube::Kind;
use crate::kube::name::Shape;
use crate::rules::{Context, Reporter};

rule! {
    /// A name that becomes a pod's host name has a dot, or more than 63 characters.
    ///
    /// The API server accepts it with a warning. The host name is then cut short or read as a domain, and programs
    /// that find their peers by it go astray.
    ///
    /// ```yaml fails
    /// apiVersion: v1
    /// kind: Pod
    /// metadata: {name: llama-3.1}
    /// spec: {containers: [{name: main, image: train:1, resources: {limits: {cpu: 1}}}]}
    /// ```
    /// ```yaml passes
    /// apiVersion: v1
    /// kind: Pod
    /// metadata: {name: llama-3-1}
    /// spec: {containers: [{name: main, image: train:1, resources: {limits: {cpu: 1}}}]}
    /// ```
    id: "k8s/name-not-a-host-name",
    severity: Warning,
    gate: Start,
    follows: "kube-apiserver 1.34",
    checks: [Kinds(&[Kind::Pod, Kind::Job, Kind::CronJob, Kind::Deployment, Kind::ReplicaSet], check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let (Some(node), name) = (cx.object.name_node(), cx.object.stored_name()) else { return };
    if let Err(fault) = Shape::DnsLabel.check(&name)
        && Shape::DnsSubdomain.check(&name).is_ok()
    {
        report
            .at(node, format!("The name {} {fault}, so it makes a host name that may not resolve", node.describe()))
            .help(Shape::DnsLabel.help());
    }
}
