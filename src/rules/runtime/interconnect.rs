use super::at_value;
use crate::document::Lookup;
use crate::kube::resource::EFA;
use crate::program::Meaning;
use crate::rules::{Context, Process, Reporter};

rule! {
    /// The ranks of a job are told to use a network that their pods do not have.
    ///
    /// A pod has `eth0`, whatever its node's interfaces are called, and `lo` leads to no other pod. EFA must be asked
    /// for as a resource. RDMA pins memory, which needs `IPC_LOCK` unless the node lifts that limit.
    ///
    /// ```yaml fails Job
    /// template: {spec: {containers: {0: {env: [{name: NCCL_SOCKET_IFNAME, value: ens5}]}}}}
    /// ```
    /// ```yaml passes Job
    /// template: {spec: {containers: {0: {env: [{name: NCCL_SOCKET_IFNAME, value: eth0}]}}}}
    /// ```
    id: "runtime/interconnect",
    severity: Warning,
    gate: Start,
    follows: "NCCL 2 and libfabric",
    checks: [Process(check)],
}

fn check(process: &Process, _: &Context, report: &mut Reporter) {
    let (container, pod) = (process.container, &process.group.pod);
    if process.team.pods < 2
        || !process.adapter().teamwork.is_shared()
        || !process.is_main()
        || process.group.is_partial
    {
        return;
    }
    let has_other_networks = || {
        pod.get("hostNetwork").is_true()
            || pod.get("resourceClaims").is_some()
            || pod.metadata.get("annotations").entries().any(|annotation| annotation.key().contains("network"))
    };
    for list in ["NCCL_SOCKET_IFNAME", "GLOO_SOCKET_IFNAME"].iter().filter_map(|name| process.variable(name)) {
        let outcome = match list.text().map(|text| text.trim_start_matches('=')) {
            Some("lo") if process.any_option(Meaning::Standalone).is_none() => "no rank reaches another pod",
            Some(names) if !has_other_networks() && lacks_pod_interface(names) => "no interface of the pod matches",
            _ => continue,
        };
        at_value(report, list, format_args!(", so {outcome}")).help("Write `eth0`, or remove the variable");
    }
    if process.gpus == Some(0) || container.get("securityContext").get("privileged").is_true() {
        return;
    }
    if let Some(provider) = process.variable("FI_PROVIDER").filter(|provider| provider.text() == Some("efa"))
        && container.effective_request(EFA).is_none_or(|efa| efa.quantity.is_zero())
        && !container.get("resources").has("claims")
    {
        at_value(
            report,
            provider,
            format_args!(", but the container asks for no EFA device, so NCCL fails or falls back to TCP"),
        )
        .help(format!("Add `{EFA}` to the container's limits"));
    }
    if let Some(device) =
        container.limits.iter().find(|limit| limit.name.starts_with("rdma/") && limit.quantity.is_positive())
        && !container
            .get("securityContext")
            .at(&["capabilities", "add"])
            .items()
            .any(|it| it.text().ends_with("IPC_LOCK"))
    {
        report
            .at_key(
                device.node,
                "The container has an RDMA device but no `IPC_LOCK`, so it may fail to register memory",
            )
            .help("Add `IPC_LOCK` to `securityContext.capabilities.add`");
    }
}

/// Each name is a prefix, and a leading `^` makes them exclusions.
fn lacks_pod_interface(names: &str) -> bool {
    !names.starts_with('^') && !names.split(',').any(|name| "eth0".starts_with(name) || name == "lo")
}
