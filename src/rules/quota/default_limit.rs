use super::{Admission, Admitted, container_noun, refusal, resources_of};
use crate::diagnostic::words::quote;
use crate::kube::resource::{CPU, MEMORY, show};
use crate::kube::{Container, Kind, Pod};
use crate::placement::words::{amount, plain};
use crate::rules::{Context, Reporter};
use crate::workload::Workload;
use crate::workload::limit_range::{Defaults, can_be_overcommitted, stated};

rule! {
    /// A LimitRange's default clashes with what a pod states.
    ///
    /// A container with no limit gets the namespace's `default`, or else its `max`. If its request is higher, the pod
    /// is invalid. So is a pod whose containers get more than its own `resources` allow.
    ///
    /// ```yaml cluster
    /// {apiVersion: v1, kind: LimitRange, metadata: {name: small}, spec: {limits: [{type: Container, default: {cpu: 1}}]}}
    /// ```
    /// ```yaml fails container
    /// resources: {requests: {cpu: 4}}
    /// ```
    /// ```yaml passes container
    /// resources: {requests: {cpu: 4}, limits: {cpu: 4}}
    /// ```
    id: "capacity/default-limit",
    severity: Error,
    gate: Pods,
    follows: "the LimitRanger plugin of kube-apiserver 1.34",
    checks: [Workload(check)],
    needs_cluster: true,
    needs_whole_pod: true,
    depends_on_size: true,
    in_recipe: InRecipe::ChecksResult,
}

fn check<'a>(workload: &Workload<'a>, cx: &Context<'a>, report: &mut Reporter) {
    let Some(admission) = Admission::under(Kind::LimitRange, workload, cx) else { return };
    for admitted in admission.whole_pods() {
        for container in &admitted.pod.containers {
            check_container(container, admitted, &admission.defaults, report);
        }
        check_pod_level(admitted, &admission.defaults, cx, report);
    }
}

/// Whether a container's default limit makes it invalid, which is then all that is said of that resource.
pub(super) fn clashes(container: &Container, resource: &str) -> bool {
    container.requests.get(resource).zip(container.limits.get(resource)).is_some_and(|(request, limit)| {
        request.quantity > limit.quantity || (!can_be_overcommitted(resource) && request.quantity != limit.quantity)
    })
}

fn check_container(container: &Container, admitted: &Admitted, defaults: &Defaults, report: &mut Reporter) {
    let own = stated(container);
    for (&name, limit) in defaults.limits.iter().filter(|(name, _)| own.limits.get(name).is_none()) {
        // A device that is requested with no limit is `k8s/device-without-limit`.
        let Some(request) = own.requests.get(name) else { continue };
        if !can_be_overcommitted(name) || !clashes(container, name) {
            continue;
        }
        let message = format!(
            "{} requests {} and states no limit; LimitRange {} gives it a limit of {}, so {}",
            container_noun(container, admitted.group),
            amount(name, request.quantity),
            quote(limit.by),
            show(name, limit.amount.quantity),
            refusal(admitted.group),
        );
        report
            .at(request.node, message)
            .help(format!("State a limit for {} that is at least the request, or request less", plain(name)))
            .warning_if(!limit.is_sure || admitted.is_in_doubt);
    }
}

fn check_pod_level(admitted: &Admitted, defaults: &Defaults, cx: &Context, report: &mut Reporter) {
    let (pod, whole) = (&admitted.pod, admitted.pod.pod_level_resources());
    let Some(any_size) = whole.limits.iter().chain(whole.requests.iter()).next() else { return };
    for name in [CPU, MEMORY] {
        let together = |pod: &Pod| pod.peak_of_containers(|it| it.effective_requests().collect()).get(name).copied();
        // A pod with limits of its own gets a request for what its containers state, before they get their defaults.
        let is_implied = !whole.limits.is_empty() && whole.requests.get(name).is_none();
        let implied = if is_implied { together(&admitted.group.pod) } else { None };
        let written = whole.effective_request(name);
        let Some(request) = implied.or(written.map(|it| it.quantity)) else { continue };
        let is_overdrawn = |pod: &Pod| {
            let highest_limit = pod.containers.iter().filter_map(|it| it.limits.get(name)).map(|it| it.quantity).max();
            together(pod) > Some(request)
                || whole.limits.get(name).is_some_and(|limit| highest_limit > Some(limit.quantity))
        };
        // That order is known only for this release.
        let may_differ = implied.is_some() && cx.kubernetes().0 != 34;
        if let Some(given) = defaults.requests.get(name)
            && let Some(container) = pod.containers.iter().find(|it| stated(it).limits.get(name).is_none())
            && is_overdrawn(pod)
            && !is_overdrawn(&admitted.group.pod)
        {
            let message = format!(
                "LimitRange {} gives the containers of {} more {name} than its own `resources` allow, so {}",
                quote(given.by),
                admitted.group.pod_noun(),
                refusal(admitted.group),
            );
            report
                .at(written.unwrap_or(any_size).node, message)
                .related(resources_of(container), "this container gets the default")
                .help(format!("State a request and a limit for {name} in each container, or raise the pod's"))
                .warning_if(!defaults.is_sure_of(name) || admitted.is_in_doubt || may_differ);
        }
    }
}
