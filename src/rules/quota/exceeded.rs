use super::assessment::{Extent, gravest};
use super::refusal;
use crate::kube::Kind;
use crate::rules::{Context, Reporter};
use crate::workload::Workload;

rule! {
    /// A pod, or pods that need each other, can never be admitted under a ResourceQuota.
    ///
    /// They ask for more than its `hard` figure, even with nothing else in the namespace. Defaults from a LimitRange
    /// count, and so do a pod's claims and the objects that a job makes.
    ///
    /// ```yaml cluster
    /// {apiVersion: v1, kind: ResourceQuota, metadata: {name: team}, spec: {hard: {requests.cpu: 16}}}
    /// ```
    /// ```yaml fails container
    /// resources: {requests: {cpu: 32}}
    /// ```
    /// ```yaml passes container
    /// resources: {requests: {cpu: 16}}
    /// ```
    id: "capacity/quota",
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
    let Some(shortage) = gravest(workload, cx) else { return };
    let (subject, outcome, fix) = match (shortage.extent, shortage.group) {
        (Extent::Objects, _) => {
            (format!("The {:.63} needs", cx.object.kind_name), "it can never be set up", "Use another namespace")
        }
        (Extent::OnePod, Some(group)) => {
            let outcome = if shortage.meter.is_of_claims() {
                "a claim is refused and the pod never starts"
            } else {
                refusal(group)
            };
            (format!("{} needs", group.pod_noun()), outcome, "Ask for less in each pod")
        }
        (Extent::Gang(pods), _) => (
            format!("The {pods} pods that must run together need"),
            "some are never created",
            "Use fewer or smaller pods",
        ),
        _ => return,
    };
    report
        .at(shortage.place(cx), format!("{subject} {}, but {}, so {outcome}", shortage.need(), shortage.supply()))
        .help(format!("{fix}, or have the quota raised"))
        .warning_if(shortage.is_in_doubt);
}
