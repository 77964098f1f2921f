use super::assessment::{Extent, gravest};
use crate::document::Lookup;
use crate::kube::Kind;
use crate::rules::{Context, Reporter};
use crate::workload::Workload;

rule! {
    /// What is left of a ResourceQuota is too little for now.
    ///
    /// A bare Pod is refused, and nothing tries again. A controller retries until others end, so there it is a warning.
    /// An object that was read back from the cluster is part of `status.used` already, and is not reported.
    ///
    /// ```yaml cluster
    /// apiVersion: v1
    /// kind: ResourceQuota
    /// metadata: {name: team}
    /// spec: {hard: {requests.cpu: 64}}
    /// status: {used: {requests.cpu: 60}}
    /// ```
    /// ```yaml fails container
    /// resources: {requests: {cpu: 8}}
    /// ```
    /// ```yaml passes container
    /// resources: {requests: {cpu: 4}}
    /// ```
    id: "capacity/quota-used-up",
    severity: Error,
    gate: Pods,
    follows: "the ResourceQuota plugin of kube-apiserver 1.34",
    checks: [Given(Kind::ResourceQuota, check)],
    needs_cluster: true,
    needs_whole_pod: true,
    depends_on_size: true,
    in_recipe: InRecipe::ChecksResult,
}

fn check<'a>(workload: &Workload<'a>, cx: &Context<'a>, report: &mut Reporter) {
    let Some(shortage) = gravest(workload, cx).filter(|shortage| shortage.extent == Extent::ForNow) else { return };
    let is_bare = cx.object.is_pod() && cx.object.metadata().get("ownerReferences").items().is_empty();
    let is_final = is_bare && !shortage.meter.is_of_claims();
    let outcome = match shortage.group {
        _ if is_final => "the API server refuses it",
        Some(_) => "pods wait until others end",
        None => "no more are created until others are deleted",
    };
    let (kind, need, supply) = (cx.object.kind_name, shortage.need(), shortage.supply());
    report
        .at(shortage.place(cx), format!("The {kind:.63} needs {need}, but {supply}, so {outcome}"))
        .help("Ask for less, wait for other jobs to end, or have the quota raised")
        .warning_if(!is_final || shortage.is_in_doubt);
}
