use crate::catalog::tpu::{ACCELERATOR_LABEL, SUB_SLICE_ANNOTATION, TOPOLOGY_LABEL, TpuRequest};
use crate::diagnostic::words::{and_list, quote};
use crate::document::Lookup;
use crate::rules::{Context, Reporter};
use crate::workload::Group;
use crate::workload::ray::{self, RayCluster, RayGroup};

rule! {
    /// A pod uses TPUs without selecting their accelerator and topology.
    ///
    /// GKE refuses such a pod, unless a queue or a compute class adds the labels first. Ray's autoscaler reads both
    /// from `nodeSelector` alone, and without them cannot scale by whole slices.
    ///
    /// ```yaml fails pod
    /// containers:
    /// - {name: train, image: train, resources: {limits: {cpu: 24, google.com/tpu: 4}}}
    /// ```
    /// ```yaml passes pod
    /// nodeSelector: {cloud.google.com/gke-tpu-accelerator: tpu-v6e-slice, cloud.google.com/gke-tpu-topology: 2x2}
    /// containers:
    /// - {name: train, image: train, resources: {limits: {cpu: 24, google.com/tpu: 4}}}
    /// ```
    id: "accelerator/tpu-selector",
    severity: Warning,
    follows: "GKE's admission control for TPUs, and the autoscaler of Ray 2.61",
    checks: [Pod(check)],
}

const LABELS: [&str; 2] = [ACCELERATOR_LABEL, TOPOLOGY_LABEL];
const COMPUTE_CLASS_LABEL: &str = "cloud.google.com/compute-class";

fn check(group: &Group, cx: &Context, report: &mut Reporter) {
    let (request, Some(spec)) = (TpuRequest(&group.pod), group.pod.spec) else { return };
    let lacking = |has: &dyn Fn(&str) -> bool| and_list(LABELS.into_iter().filter(|label| !has(label)).map(quote));
    let is_chosen_later = || request.selects_by(COMPUTE_CLASS_LABEL);
    let is_sub_slice = |label: &str| label == TOPOLOGY_LABEL && group.pod.annotation(SUB_SLICE_ANNOTATION).is_some();

    let mut fault = None;
    if request.chips().is_some() && !is_chosen_later() {
        fault = Some((lacking(&|label| request.selects_by(label) || is_sub_slice(label)), "GKE may refuse it"));
    }
    if fault.as_ref().is_none_or(|(labels, _)| labels.is_empty()) && is_autoscaled_tpu_group(group, cx) {
        let outcome = "Ray's autoscaler cannot tell its slices apart";
        fault = Some((lacking(&|label| spec.get("nodeSelector").has(label)), outcome));
    }
    if let Some((labels, outcome)) = fault.filter(|(labels, _)| !labels.is_empty()) {
        let message = format!("{} uses TPUs, but its `nodeSelector` lacks {labels}, so {outcome}", group.pod_noun());
        report.at_field(spec, "nodeSelector", message).help(format!("Add {labels} to `nodeSelector`"));
    }
}

fn is_autoscaled_tpu_group(group: &Group, cx: &Context) -> bool {
    let autoscales = RayCluster::of(cx.object).is_some_and(RayCluster::autoscales);
    autoscales && RayGroup::behind(group).is_some_and(ray::offers_tpus)
}
