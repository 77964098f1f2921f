use crate::diagnostic::words::quote;
use crate::document::Lookup;
use crate::kube::Kind;
use crate::kube::resource::CPU;
use crate::rules::{Context, Reporter};
use crate::workload::Group;

rule! {
    /// A job's main container states no CPU.
    ///
    /// The scheduler then reserves none, and packs the pod beside others that starve it, while the framework starts
    /// a thread for every core of the node. That is a warning.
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
    follows: "the autoscaler of Ray 2.61",
    checks: [Pod(check)],
}

fn check(group: &Group, cx: &Context, report: &mut Reporter) {
    let Some(container) = group.main_container().filter(|_| !group.is_auxiliary) else { return };
    // An amount that cannot be read is another rule's finding.
    let states_cpu = |holder: Option<_>| {
        ["limits", "requests"].iter().any(|key| holder.get("resources").get(key).entry(CPU).is_some())
    };
    let is_ray = cx.object.is(Kind::RayCluster);
    let is_stated_elsewhere = match is_ray {
        true => group.node.get("resources").has("CPU") || group.node.get("rayStartParams").has("num-cpus"),
        false => states_cpu(group.pod.spec),
    };
    if is_stated_elsewhere || states_cpu(Some(container.node)) {
        return;
    }
    let is_fatal = is_ray && cx.object.spec().get("enableInTreeAutoscaling").is_true();
    let outcome = match is_fatal {
        true => "Ray's autoscaler exits, and the cluster never becomes ready",
        false => "none is reserved for it, and its neighbours can starve it",
    };
    report
        .at_field(
            container.node,
            "resources",
            format!("Container {} states no CPU, so {outcome}", quote(container.name)),
        )
        .help("Set `resources.requests.cpu` on the container")
        .warning_if(!is_fatal);
}
