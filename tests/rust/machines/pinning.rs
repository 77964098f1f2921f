use serde_json::json;

use super::kubelet::kubelet;
use super::{config, self_managed};
use crate::support::{Checked, Site, pod};

const STATIC: &str = "cpuManagerPolicy: static, kubeReserved: {cpu: 200m}";
const WHOLE_CORES: &str = "cpuManagerPolicyOptions: {full-pcpus-only: 'true'}";
const LIMIT: &str = "spec.containers[0].resources.limits.cpu";

fn node(instance_type: &str, cpu: &str) -> String {
    format!(
        "{{apiVersion: v1, kind: Node, metadata: {{name: {instance_type}, labels: {{node.kubernetes.io/instance-type: {instance_type}}}}},
          status: {{allocatable: {{cpu: {cpu}, memory: 60Gi, pods: 110}}}}}}\n---\n"
    )
}

fn guaranteed(name: &str, cpu: &str) -> String {
    format!("{{name: {name}, image: train, resources: {{limits: {{cpu: {cpu}, memory: 1Gi}}}}}}")
}

fn pod_of(containers: &[&str], more: &str) -> String {
    pod(&format!("{{containers: [{}], {more}}}", containers.join(", ")))
}

fn pinned(cpu: &str) -> String {
    pod_of(&[&guaranteed("main", cpu)], "")
}

fn with_whole_cores(nodes: &str, job: &str) -> Checked {
    Site::cluster(&format!("{nodes}{}", kubelet(&format!("{STATIC}, {WHOLE_CORES}")))).check(job)
}

#[test]
fn what_keeps_a_container_from_being_pinned() {
    let (cluster, main) = (kubelet(STATIC), guaranteed("main", "15000m"));
    let site = Site::cluster(&cluster);
    site.check(pod_of(&[&main, &guaranteed("logs", "100m")], "")).is_clean();
    site.check(pinned("14500m"))
        .gives(&[&format!("warning cpu/not-pinned {LIMIT}")])
        .says("14.5 CPUs is not a whole number");
    site.check(pod_of(&[&main, "{name: logs, image: logs}"], ""))
        .gives(&["warning cpu/not-pinned spec.containers[1].resources"])
        .says("`logs` has no `cpu` limit")
        .says("`main` gets no CPUs of its own");
    let init = "{name: fetch, image: fetch, resources: {requests: {memory: 1Gi}, limits: {cpu: 1, memory: 2Gi}}}";
    site.check(pod_of(&[&main], &format!("initContainers: [{init}]")))
        .gives(&["warning cpu/not-pinned spec.initContainers[0].resources.requests.memory"]);
    site.check(pod_of(&[&main], "resources: {limits: {cpu: 15, memory: 1Gi}}"))
        .gives(&["warning cpu/not-pinned spec.resources"]);
}

#[test]
fn nothing_is_said_where_pinning_is_not_meant() {
    Site::cluster(&kubelet(STATIC)).check(crate::support::POD).is_clean();
    Site::cluster(&kubelet("cpuManagerPolicy: none")).check(pinned("1500m")).is_clean();
    let cluster = config("nodeGroups: [{name: pinned, kubeletExtraConfig: {cpuManagerPolicy: static}}, {name: plain}]");
    Site::cluster(&cluster).check(pinned("1500m")).is_clean();
    let selecting = pod_of(&[&guaranteed("main", "1500m")], "nodeSelector: {alpha.eksctl.io/nodegroup-name: pinned}");
    Site::cluster(&cluster).check(selecting).says("not a whole number");
}

#[test]
fn whole_cores_by_the_machines_threads() {
    let (two_threads, one_thread) = (node("m5.4xlarge", "15800m"), node("m7a.4xlarge", "15800m"));
    let [error, warning] = ["error", "warning"].map(|severity| format!("{severity} cpu/whole-cores {LIMIT}"));
    with_whole_cores(&two_threads, &pinned("15")).gives(&[&error]).says("2 threads on m5.4xlarge").says("14 at most");
    with_whole_cores(&two_threads, &pinned("14")).is_clean();
    with_whole_cores(&one_thread, &pinned("15")).is_clean();
    with_whole_cores(&format!("{two_threads}{one_thread}"), &pinned("15")).gives(&[&warning]);
    with_whole_cores(&node("rack-server", "15800m"), &pinned("15")).gives(&[&warning]);
    with_whole_cores(&node("m5.4xlarge", "7800m"), &pinned("7")).gives(&[&warning]);
    with_whole_cores("", &pinned("4")).is_clean();
}

#[test]
fn only_pinned_containers_need_whole_cores() {
    let node = node("m5.4xlarge", "15800m");
    with_whole_cores(&node, &pod_of(&[&guaranteed("main", "4"), &guaranteed("logs", "500m")], "")).is_clean();
    with_whole_cores(
        &node,
        &pod_of(&[&guaranteed("main", "4")], &format!("initContainers: [{}]", guaranteed("fetch", "1"))),
    )
    .gives(&["error cpu/whole-cores spec.initContainers[0].resources.limits.cpu"]);
    with_whole_cores(&node, &pod_of(&[&guaranteed("main", "3"), "{name: logs, image: logs}"], ""))
        .gives(&["warning cpu/not-pinned spec.containers[1].resources"]);
}

#[test]
fn cores_with_a_reserved_thread_do_not_count() {
    let cluster = kubelet(&format!("cpuManagerPolicy: static, reservedSystemCPUs: '0-2,1', {WHOLE_CORES}"));
    let on_m5 = |cpus: [&str; 2]| {
        let containers = [&*guaranteed("main", cpus[0]), &guaranteed("loader", cpus[1])];
        Site::cluster(&cluster)
            .check(pod_of(&containers, "nodeSelector: {node.kubernetes.io/instance-type: m5.4xlarge}"))
    };
    on_m5(["8", "4"]).is_clean();
    on_m5(["8", "6"]).gives(&["error cpu/whole-cores spec.containers[1].resources.limits.cpu"]).says("pins 14 CPUs");
}

#[test]
fn a_bootstrap_script_leaves_room_for_doubt() {
    let settings = format!("instanceType: c5.4xlarge, kubeletExtraConfig: {{cpuManagerPolicy: static, {WHOLE_CORES}}}");
    let bottlerocket = "instanceType: c5.4xlarge, amiFamily: Bottlerocket,
        bottlerocket: {settings: {kubernetes: {cpu-manager-policy: static, cpu-manager-policy-options: [full-pcpus-only]}}}";
    let scripted = format!("{settings}, preBootstrapCommands: [tune]");
    for (group, severity) in [(&*settings, "error"), (&scripted, "warning"), (bottlerocket, "warning")] {
        Site::cluster(&self_managed(group)).check(pinned("3")).gives(&[&format!("{severity} cpu/whole-cores {LIMIT}")]);
    }
}

#[test]
fn the_plan_gives_each_containers_cpus_or_the_reason() {
    let job = pod_of(&[&guaranteed("main", "1"), &guaranteed("logs", "100m")], "");
    let cpus = |cluster: &str| Site::cluster(cluster).plan(&job)["groups"][0]["cpus"].clone();
    let shared =
        json!({"container": "logs", "exclusive": 0, "reason": "the request of 0.1 CPUs is not a whole number"});
    assert_eq!(cpus(&kubelet(STATIC)), json!([{"container": "main", "exclusive": 1}, shared]));
    assert!(cpus(&kubelet("cpuManagerPolicy: none")).is_null());
    let mixed = config("nodeGroups: [{name: a, kubeletExtraConfig: {cpuManagerPolicy: static}}, {name: b}]");
    assert_eq!(cpus(&mixed)[0]["reason"], "the pod may also land on nodes that pin nothing");
}
