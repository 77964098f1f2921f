use super::misfit;
use crate::cluster::{CORDON, Taint};
use crate::placement::Obstacle;
use crate::rules::{Context, Reporter};
use crate::workload::Workload;

rule! {
    /// Every node that could take a pod has a taint that it does not tolerate, or is cordoned.
    ///
    /// A toleration with no `operator` must also give the taint's value. EKS, GKE and AKS add a toleration for each
    /// device that a pod asks for, and that is counted.
    ///
    /// ```yaml cluster
    /// apiVersion: willrun/v1
    /// kind: ClusterFacts
    /// pools: [{name: cpu, machineType: m5.xlarge, taints: [{key: team, value: nlp, effect: NoSchedule}]}]
    /// ```
    /// ```yaml fails pod
    /// tolerations: [{key: team}]
    /// ```
    /// ```yaml passes pod
    /// tolerations: [{key: team, value: nlp}]
    /// ```
    id: "capacity/untolerated-taint",
    severity: Error,
    follows: "kube-scheduler 1.34, TaintToleration and NodeUnschedulable",
    checks: [Workload(check)],
}

fn check(workload: &Workload, cx: &Context, report: &mut Reporter) {
    for stuck in misfit::all(workload, cx) {
        if let Obstacle::Taint(taint) = &stuck.nearest().obstacle {
            stuck.report(report, stuck.group.pod.get("tolerations"), stuck.account()).help(help(taint));
        }
    }
}

fn help(Taint { key, value, effect }: &Taint) -> String {
    if key == CORDON {
        return "Uncordon a node that suits it, or select other nodes".to_owned();
    }
    let test = if value.is_empty() { "operator: Exists".to_owned() } else { format!("value: {value:?}") };
    format!("If those nodes are meant for it, add `{{key: {key}, {test}, effect: {}}}` to `tolerations`", effect.name())
}
