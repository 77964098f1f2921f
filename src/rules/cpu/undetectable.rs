use crate::diagnostic::words::quote;
use crate::document::{Lookup, Node};
use crate::kube::resource::CPU;
use crate::kube::{Container, Kind, Role};
use crate::rules::{Context, Reporter};
use crate::workload::Group;
use crate::workload::ray::{RayCluster, RayGroup};

rule! {
    /// A job's main container states no CPU.
    ///
    /// The scheduler then reserves none, and packs the pod beside others that starve it, while the framework starts
    /// a thread for every core of the node. That is a warning. Pod-level `resources` and a LimitRange's default
    /// count as stated, except for Ray, which reads neither.
    ///
    /// With Ray's autoscaler on it is an error. The autoscaler takes a group's CPUs from its `resources.CPU`, else
    /// from `num-cpus` in `rayStartParams`, else from the first container's limit, else from its request. With none
    /// of them it exits, and the cluster never becomes ready.
    ///
    /// ```yaml fails pod
    /// containers:
    /// - {name: train, image: "pytorch/pytorch:2.5.1"}
    /// ```
    /// ```yaml passes pod
    /// containers:
    /// - {name: train, image: "pytorch/pytorch:2.5.1", resources: {requests: {cpu: 4}}}
    /// ```
    id: "cpu/undetectable",
    severity: Error,
    gate: Start,
    follows: "the autoscaler of Ray 2.61",
    checks: [Pod(check)],
    is_headline: true,
    missing_resource: Some(CPU),
}

fn check(group: &Group, cx: &Context, report: &mut Reporter) {
    // A runtime on its own leaves the size to the jobs that use it.
    if group.is_auxiliary || cx.object.kind.is_some_and(|kind| kind.role() != Role::Workload) {
        return;
    }
    let Some(container) = group.main_container() else { return };
    match RayGroup::behind(group).zip(RayCluster::of(cx.object)) {
        Some((group, cluster)) => check_ray(group, cluster, report),
        None => check_other(group, container, cx, report),
    }
}

/// Here and below, an amount that cannot be read is another rule's finding.
fn check_ray(group: RayGroup, cluster: RayCluster, report: &mut Reporter) {
    if group.limit_or_request(CPU).is_some() || group.param("num-cpus").is_some() || group.get("resources").has("CPU") {
        return;
    }
    let Some(container) = group.ray_container() else { return };
    let look_alike = group.get("resources").entries().find(|entry| entry.key().eq_ignore_ascii_case(CPU));
    let outcome = match cluster.autoscaling() {
        Some(_) => "Ray's autoscaler exits and the cluster never becomes ready",
        // KubeRay itself reads the name in any case.
        None if look_alike.is_some() => return,
        None => "Ray hands out every core that it sees, though the pod reserves none",
    };
    let message = format!("{} states no CPU for its first container, so {outcome}", group.title());
    let finding = report.at_field(container, "resources", message);
    finding.warning_if(!cluster.autoscales()).help(
        "Set `resources.limits.cpu` or `resources.requests.cpu` on that container, or `num-cpus` in `rayStartParams`",
    );
    if let Some(switch) = cluster.autoscaling() {
        finding.related(switch, "the autoscaler is turned on here");
    }
    if let Some(entry) = look_alike {
        finding.help(format!("Rename {} to `CPU` in the group's `resources`: case matters", quote(entry.key())));
        finding.related_span(entry.key_span(), "the autoscaler takes this for a custom resource");
    }
}

fn check_other(group: &Group, container: &Container, cx: &Context, report: &mut Reporter) {
    let states_cpu = |holder: Option<Node>| {
        ["limits", "requests"].iter().any(|side| holder.get("resources").get(side).entry(CPU).is_some())
    };
    if states_cpu(Some(container.node)) || states_cpu(group.pod.spec) || has_default_cpu(container, cx) {
        return;
    }
    let message = format!(
        "Container {} of {} states no CPU, so none is reserved for it, and its neighbours can starve it",
        quote(container.name),
        group.pod_noun(),
    );
    report.at_field(container.node, "resources", message).help("Set `resources.requests.cpu` on it").warning();
}

/// The API server fills a LimitRange's missing defaults from its `max` and `min`.
fn has_default_cpu(container: &Container, cx: &Context) -> bool {
    let ranges = cx.facts.all(Kind::LimitRange, container.node);
    let mut items = ranges.flat_map(|range| range.root.at(&["spec", "limits"]).items());
    items.any(|item| {
        let gives_cpu = ["default", "defaultRequest", "max", "min"].iter().any(|key| item.get(key).has(CPU));
        gives_cpu && item.get("type").str() == Some("Container")
    })
}
