use super::assessment::{Extent, gravest};
use crate::kube::Kind;
use crate::rules::{Context, Reporter};
use crate::workload::Workload;

rule! {
    /// A ResourceQuota admits only some of a job's pods at once.
    ///
    /// Those that are admitted can work, so a Job takes longer, a Deployment stays short of replicas, and an autoscaler
    /// never reaches its maximum.
    ///
    /// ```yaml cluster
    /// {apiVersion: v1, kind: ResourceQuota, metadata: {name: team, namespace: ml}, spec: {hard: {pods: 10}}}
    /// ```
    /// ```yaml fails Job
    /// {parallelism: 50, completions: 50}
    /// ```
    /// ```yaml passes Job
    /// {parallelism: 10, completions: 50}
    /// ```
    id: "capacity/partial-quota",
    severity: Warning,
    gate: Pods,
    follows: "the ResourceQuota plugin of kube-apiserver 1.34",
    checks: [Given(Kind::ResourceQuota, check)],
    needs_cluster: true,
    needs_whole_pod: true,
    depends_on_size: true,
    in_recipe: InRecipe::ChecksResult,
}

fn check<'a>(workload: &Workload<'a>, cx: &Context<'a>, report: &mut Reporter) {
    let Some(shortage) = gravest(workload, cx) else { return };
    let (subject, outcome, fix) = match shortage.extent {
        Extent::AllPods => ("Together its pods need", "only some are created", "Run fewer or smaller pods at a time"),
        Extent::Maximum => ("At its maximum it needs", "it cannot grow that far", "Lower the maximum"),
        _ => return,
    };
    report
        .at(shortage.place(cx), format!("{subject} {}, but {}, so {outcome}", shortage.need(), shortage.supply()))
        .help(format!("{fix}, or have the quota raised"));
}
