use super::settings::{HOLDERS, NO_START, Settings};
use crate::cluster::Kubelet;
use crate::document::Lookup;
use crate::document::edit::Value;
use crate::rules::{Context, Reporter};

rule! {
    /// The kubelet has the static CPU policy, but reserves no CPU.
    ///
    /// Pinned containers could then take every CPU and leave none for the others, so the kubelet refuses to start. CPU in
    /// `kubeReserved` or `systemReserved` will do, and so will `reservedSystemCPUs`. The node images of EKS reserve some
    /// by themselves. A KubeletConfiguration is taken as whole, with no flags beside it.
    ///
    /// ```yaml fails
    /// apiVersion: kubelet.config.k8s.io/v1beta1
    /// kind: KubeletConfiguration
    /// cpuManagerPolicy: static
    /// kubeReserved: {memory: 1Gi}
    /// ```
    /// ```yaml passes
    /// apiVersion: kubelet.config.k8s.io/v1beta1
    /// kind: KubeletConfiguration
    /// cpuManagerPolicy: static
    /// kubeReserved: {cpu: 200m, memory: 1Gi}
    /// ```
    id: "cpu/no-reservation",
    severity: Error,
    gate: Start,
    follows: "kubelet 1.34",
    checks: [Kinds(HOLDERS, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    for Settings { fields, group } in Settings::all(cx) {
        let (Ok(kubelet), Some(policy)) = (Kubelet::read(fields), fields.get("cpuManagerPolicy")) else { continue };
        let kubelet = if group.is_some() { kubelet.over_node_image(false) } else { kubelet };
        if kubelet.pins_cpus && !kubelet.reserves_cpu() {
            report
                .at(policy, format!("The CPU policy is `static` but no CPU is reserved, {NO_START}"))
                .help(
                    "Set `kubeReserved.cpu` to `200m` or more. On a node that ran with another policy, \
                     also delete /var/lib/kubelet/cpu_manager_state",
                )
                .fix(
                    "Reserve 200m",
                    false,
                    cx.edit(|editor| editor.set(fields, &["kubeReserved", "cpu"], Value::String("200m"))),
                )
                .warning_if(group.is_some_and(|group| !group.has_stock_bootstrap()));
        }
    }
}
