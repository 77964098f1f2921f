use crate::catalog::tpu::{self, SUB_SLICE_ANNOTATION, TpuRequest};
use crate::diagnostic::words::count;
use crate::document::Lookup;
use crate::document::edit::Value;
use crate::rules::{Context, Reporter};
use crate::workload::Group;
use crate::workload::ray::{KINDS, RayGroup};

rule! {
    /// A TPU group's `numOfHosts` does not fill its slice.
    ///
    /// One replica is one slice, with one pod on each host, so `numOfHosts` is the topology's chips divided by a pod's.
    /// Google's TPU webhook refuses any other number, and without it the slice never forms.
    ///
    /// ```yaml fails RayCluster
    /// workerGroupSpecs:
    /// - groupName: tpu
    ///   numOfHosts: 2
    ///   template:
    ///     spec:
    ///       nodeSelector:
    ///         cloud.google.com/gke-tpu-accelerator: tpu-v6e-slice
    ///         cloud.google.com/gke-tpu-topology: 4x4
    ///       containers: [{name: ray, image: ray, resources: {limits: {cpu: 24, google.com/tpu: 4}}}]
    /// ```
    /// ```yaml passes RayCluster
    /// workerGroupSpecs:
    /// - groupName: tpu
    ///   numOfHosts: 4
    ///   template:
    ///     spec:
    ///       nodeSelector:
    ///         cloud.google.com/gke-tpu-accelerator: tpu-v6e-slice
    ///         cloud.google.com/gke-tpu-topology: 4x4
    ///       containers: [{name: ray, image: ray, resources: {limits: {cpu: 24, google.com/tpu: 4}}}]
    /// ```
    id: "ray/tpu-hosts",
    severity: Error,
    follows: "Google's KubeRay TPU webhook",
    checks: [Kinds(KINDS, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    for built in cx.workload.iter().flat_map(|workload| &workload.groups) {
        if let Some(group) = RayGroup::behind(built).filter(|group| !group.is_head) {
            check_group(group, built, cx, report);
        }
    }
}

fn check_group<'a>(group: RayGroup<'a>, built: &Group, cx: &Context<'a>, report: &mut Reporter) {
    let request = TpuRequest(&built.pod);
    let Some(topology) = built.pod.annotation(SUB_SLICE_ANNOTATION).or_else(|| request.topology()) else { return };
    let Some((of_slice, (_, of_pod))) = topology.str().and_then(tpu::chips).zip(request.chips()) else { return };
    // With a wrong topology or a wrong count of chips, the number of hosts is not the mistake.
    let of_host = request.generation().zip(request.topology()).map(|(known, node)| known.chips_a_host(node.text()));
    if of_host.is_some_and(|counts| !counts.contains(&of_pod)) {
        return;
    }
    let needed = (of_slice / of_pod.max(1)).max(1);
    if u64::try_from(group.hosts()).is_ok_and(|hosts| hosts != needed && hosts > 0) {
        let message = format!(
            "A {} slice has {}, which takes {} of {of_pod}, but {} has {} in each replica, so the slice never forms",
            topology.describe(),
            count(of_slice, "chip"),
            count(needed, "pod"),
            group.title(),
            group.hosts(),
        );
        let finding = report.at_field(group.node, "numOfHosts", message);
        finding.help(format!("Set `numOfHosts` to {needed}; `replicas` counts slices")).related(topology, "the slice");
        let edits = cx.edit(|editor| editor.set(group.node, &["numOfHosts"], Value::Int(needed.cast_signed())));
        finding.fix(format!("Use {needed} hosts"), false, edits.filter(|_| i32::try_from(needed).is_ok()));
    }
}
