use super::Server;
use crate::kube::Kind;
use crate::rules::{Context, Reporter};

rule! {
    /// A workload has no `spec`, or no pod template in it.
    ///
    /// A CronJob has three levels: its own `spec`, the Job's under `jobTemplate`, and the pod's under `template`.
    ///
    /// ```yaml fails
    /// {apiVersion: batch/v1, kind: Job, metadata: {name: train}, spec: {backoffLimit: 0}}
    /// ```
    /// ```yaml passes Job
    /// backoffLimit: 0
    /// ```
    id: "k8s/missing-template",
    severity: Error,
    gate: ApiServer,
    follows: "kube-apiserver 1.34",
    checks: [Kinds(
        &[Kind::Job, Kind::CronJob, Kind::Deployment, Kind::ReplicaSet, Kind::StatefulSet, Kind::DaemonSet],
        check
    )],
}

const WAY_TO_TEMPLATE: [&str; 4] = ["spec", "jobTemplate", "spec", "template"];

fn check(cx: &Context, report: &mut Reporter) {
    let mut server = Server::of_object(cx, report);
    let mut way = WAY_TO_TEMPLATE.into_iter().skip(if cx.object.is(Kind::CronJob) { 0 } else { 2 });
    way.try_fold(cx.object.root, |holder, key| server.field(holder, key).required().valid());
}
