use crate::catalog::tpu::{Slice, TpuRequest};
use crate::diagnostic::words::count;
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
    gate: Operator,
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
    let Some(Slice { topology, chips: of_slice, chips_a_pod: of_pod, pods: needed }) = TpuRequest(&built.pod).slice()
    else {
        return;
    };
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
        if let Ok(hosts) = i32::try_from(needed) {
            let edits = cx.edit(|editor| editor.set(group.node, &["numOfHosts"], Value::Int(hosts.into())));
            finding.fix(format!("Use {needed} hosts"), false, edits);
        }
    }
}
