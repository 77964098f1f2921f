use super::self_managed;
use crate::support::{Site, check};

pub fn kubelet(fields: &str) -> String {
    format!("{{apiVersion: kubelet.config.k8s.io/v1beta1, kind: KubeletConfiguration, {fields}}}")
}

fn with_options(options: &str) -> String {
    kubelet(&format!("cpuManagerPolicy: static, kubeReserved: {{cpu: 200m}}, cpuManagerPolicyOptions: {options}"))
}

#[test]
fn the_static_policy_needs_any_reservation_of_cpu() {
    let static_with = |fields: &str| check(kubelet(&format!("cpuManagerPolicy: static, {fields}")));
    for enough in ["kubeReserved: {cpu: 1m}", "systemReserved: {cpu: '1'}", "reservedSystemCPUs: '0'"] {
        static_with(enough).is_clean();
    }
    for too_little in ["", "kubeReserved: {cpu: '0'}", "systemReserved: {memory: 1Gi}", "reservedSystemCPUs: ''"] {
        static_with(too_little).gives(&["error cpu/no-reservation cpuManagerPolicy"]).says("cpu_manager_state");
    }
    check(kubelet("cpuManagerPolicy: none")).is_clean();
}

#[test]
fn a_node_image_reserves_cpu_unless_it_is_overridden() {
    let extra =
        |fields: &str| check(self_managed(&format!("kubeletExtraConfig: {{cpuManagerPolicy: static, {fields}}}")));
    extra("kubeReserved: {memory: 1Gi}").is_clean();
    extra("kubeReserved: {cpu: 0m}")
        .gives(&["error cpu/no-reservation nodeGroups[0].kubeletExtraConfig.cpuManagerPolicy"]);
    extra("systemReserved: {memory: 8Gi}, kubeReserved: {cpu: '1'}").is_clean();
    check(self_managed("instanceType: m5.large, kubeletExtraConfig: {systemReserved: {cpu: '2'}}"))
        .gives(&["error cpu/bad-reservation nodeGroups[0].kubeletExtraConfig"])
        .says("reserve 2.07 of cpu, but m5.large has 2");
}

#[test]
fn policies() {
    for (key, value) in
        [("cpuManagerPolicy", "dynamic"), ("memoryManagerPolicy", "static"), ("topologyManagerPolicy", "strict")]
    {
        check(kubelet(&format!("{key}: {value}"))).gives(&[&format!("error cpu/manager-policy {key}")]);
    }
    check(kubelet("cpuManagerPolicyOptions: {full-pcpus-only: 'false'}"))
        .gives(&["error cpu/manager-policy cpuManagerPolicyOptions"]);
    check(kubelet("cpuManagerPolicyOptions: {}")).is_clean();
    check(kubelet("CPUManagerPolicy: static, cpuManagerPolicyOptions: {full-pcpus-only: 'true'}"))
        .gives(&["warning cpu/manager-policy CPUManagerPolicy"]);
    check(kubelet("topologyManagerPolicyOptions: {}, kubeReservedCgroup: /kube, reservedMemory: []")).is_clean();
}

#[test]
fn options() {
    check(with_options("{full-pcpus-only: 'true', distribute-cpus-across-numa: 'T'}")).is_clean();
    for (options, finding) in [
        ("{full-cpus-only: 'true'}", "error full-cpus-only"),
        ("{full-pcpus-only: 'yes'}", "error full-pcpus-only"),
        ("{full-pcpus-only: true}", "error full-pcpus-only"),
        ("{align-by-socket: 'true'}", "warning align-by-socket"),
        (
            "{prefer-align-cpus-by-uncorecache: 'true', distribute-cpus-across-numa: 'true'}",
            "error distribute-cpus-across-numa",
        ),
    ] {
        check(with_options(options)).gives(&[&finding.replace(' ', " cpu/manager-policy cpuManagerPolicyOptions.")]);
    }
}

#[test]
fn reservations() {
    for (fields, finding) in [
        ("kubeReserved: {cpu: lots}", "error kubeReserved.cpu"),
        ("kubeReserved: {cpu: -1m}", "error kubeReserved.cpu"),
        ("kubeReserved: {cpu: 1}", "warning kubeReserved.cpu"),
        ("systemReserved: {gpu: '1'}", "error systemReserved.gpu"),
        ("systemReserved: cpu=1", "error systemReserved"),
        ("reservedSystemCPUs: '3-1'", "error reservedSystemCPUs"),
        ("reservedSystemCPUs: '0', kubeReservedCgroup: /kube", "error kubeReservedCgroup"),
    ] {
        check(kubelet(fields)).gives(&[&finding.replace(' ', " cpu/bad-reservation ")]);
    }
}

#[test]
fn a_value_that_cannot_be_read_stops_the_run() {
    for fields in
        ["kubeReserved: {cpu: lots}", "reservedSystemCPUs: all", "maxPods: many", "cpuManagerPolicy: [static]"]
    {
        assert!(Site::cluster(&kubelet(fields)).engine().is_err(), "{fields}");
    }
}
