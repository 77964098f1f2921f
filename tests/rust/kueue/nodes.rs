//! When the known nodes prove nothing, and when admission checks stop a queue.

use super::*;

pub const DEVICE_CLASS: &str = "---\n{apiVersion: resource.k8s.io/v1, kind: DeviceClass,
    metadata: {name: gpu.nvidia.com}, spec: {extendedResourceName: nvidia.com/gpu}}\n";
const CPU_NODE: &str =
    "---\n{apiVersion: v1, kind: Node, metadata: {name: a}, status: {allocatable: {cpu: 8, pods: 9}}}\n";
const NO_GPU: &str = "error accelerator/exceeds-node";
const MULTIKUEUE: &str = "kueue.x-k8s.io/multikueue";
const PROVISIONING: &str = "kueue.x-k8s.io/provisioning-request";

fn with_checks(controllers: &[&str]) -> String {
    let names: Vec<_> = (0..controllers.len()).map(|at| format!("{{name: c{at}}}")).collect();
    let checks = controllers.iter().enumerate();
    let checks =
        checks.map(|(at, name)| object("AdmissionCheck", &format!("c{at}"), &format!("controllerName: {name}")));
    gpu_queue(&format!("admissionChecksStrategy: {{admissionChecks: [{}]}}", names.join(", ")))
        + &checks.collect::<String>()
        + CPU_NODE
}

#[test]
fn only_checks_that_bring_other_nodes_take_the_proof_away() {
    assert_eq!(against(&with_checks(&["example.com/approval"]), JOB), NO_GPU);
    for controller in [MULTIKUEUE, PROVISIONING] {
        let cluster = with_checks(&[controller]);
        let notes = Site::cluster(&cluster).check(JOB).is_clean().report.summary.unchecked.join("\n");
        assert!(notes.contains("their queue may have nodes made"), "{notes}");
        assert!(Site::cluster(&cluster).plan(JOB)["placement"].is_null());
        assert_eq!(against(&cluster, &patch(JOB, "metadata: {labels: null}")), NO_GPU);
        let too_small = "template: {spec: {nodeSelector: {node.kubernetes.io/instance-type: m5.xlarge}}}";
        assert_eq!(against(&cluster, &with_spec(JOB, too_small)), NO_GPU);
    }
    assert_eq!(against(CPU_NODE, &with_spec(JOB, &format!("managedBy: {MULTIKUEUE}"))), "");
}

#[test]
fn a_check_or_a_queue_that_was_not_given_may_bring_them() {
    let cluster = gpu_queue("admissionChecksStrategy: {admissionChecks: [{name: c}]}") + CPU_NODE;
    assert_eq!(against(&cluster, JOB), "");
    let unread = Site { config: Some("assume: {partial: [LocalQueue]}"), ..Site::cluster(CPU_NODE) };
    unread.check(JOB).is_clean();
    assert_eq!(against(CPU_NODE, JOB), NO_GPU);
}

#[test]
fn the_managers_resource_quota_does_not_bind_a_worker_cluster() {
    let quota =
        "---\n{apiVersion: v1, kind: ResourceQuota, metadata: {name: q, namespace: ml}, spec: {hard: {pods: 0}}}";
    assert_eq!(against(&(with_checks(&[MULTIKUEUE]) + quota), JOB), "warning capacity/quota");
    assert_eq!(against(&(with_checks(&[PROVISIONING]) + quota), JOB), "error capacity/quota");
}

#[test]
fn multikueue_takes_no_second_check_of_its_own_or_for_provisioning() {
    for (other, words) in [(MULTIKUEUE, "two MultiKueue"), (PROVISIONING, "provisioning check")] {
        Site::cluster(&with_checks(&[MULTIKUEUE, other]))
            .check(JOB)
            .gives(&[&format!("error kueue/queue {LABEL}")])
            .says(words);
    }
    let checks = "admissionChecksStrategy: {admissionChecks: [{name: c, onFlavors: [a]}]}";
    let on_one_flavor = queues(&[group(&["cpu", "nvidia.com/gpu"], &["a", "b"])], checks)
        + &object("ResourceFlavor", "b", "")
        + &object("AdmissionCheck", "c", &format!("controllerName: {MULTIKUEUE}"));
    Site::cluster(&on_one_flavor).check(JOB).says("only some of its flavors");
}

#[test]
fn no_node_needs_to_list_what_a_device_class_backs() {
    let tainted =
        "---\n{apiVersion: willrun/v1, kind: ClusterFacts, provider: gke, pools: [{name: a, allocatable: {cpu: 8},
        taints: [{key: nvidia.com/gpu, effect: NoSchedule}]}]}\n";
    assert_eq!(against(&format!("{tainted}{DEVICE_CLASS}"), JOB), "");
    assert_eq!(against(CPU_NODE, &format!("{JOB}\n{DEVICE_CLASS}")), "");
    assert_eq!(against(CPU_NODE, &JOB.replace("nvidia.com/gpu", "deviceclass.resource.kubernetes.io/gpu")), "");
    assert_eq!(against(&format!("{CPU_NODE}{}", DEVICE_CLASS.replace("nvidia.com/gpu", "amd.com/gpu")), JOB), NO_GPU);
}

#[test]
fn a_managed_service_may_add_the_toleration_for_a_device() {
    for (label, expected) in [
        ("oke.oraclecloud.com/pool.name", ""),
        ("doks.digitalocean.com/node-pool", "warning capacity/untolerated-taint"),
        ("example.com/pool", "error capacity/untolerated-taint"),
    ] {
        let node = format!(
            "{{apiVersion: v1, kind: Node, metadata: {{name: a, labels: {{{label}: a}}}},
              spec: {{taints: [{{key: nvidia.com/gpu, effect: NoSchedule}}]}},
              status: {{allocatable: {{cpu: 8, pods: 9, nvidia.com/gpu: 1}}}}}}"
        );
        assert_eq!(against(&node, &patch(JOB, "metadata: {labels: null}")), expected, "{label}");
    }
}

const TAINTED_NODE: &str = "---\n{apiVersion: v1, kind: Node, metadata: {name: a},
    spec: {taints: [{key: team, effect: NoSchedule}]}, status: {allocatable: {cpu: 8, pods: 9, nvidia.com/gpu: 1}}}\n";

#[test]
fn the_default_queue_or_the_namespace_may_add_a_toleration() {
    let job = patch(JOB, "metadata: {labels: null}");
    assert_eq!(against(TAINTED_NODE, &job), "error capacity/untolerated-taint");
    let by_flavor = gpu_queue("")
        .replace("name: training", "name: default")
        .replace("spec: {}", "spec: {tolerations: [{operator: Exists}]}");
    assert_eq!(against(&(by_flavor + TAINTED_NODE), &job), "");
    let namespace = r#"{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "ml",
        "annotations": {"scheduler.alpha.kubernetes.io/defaultTolerations": "[{\"operator\": \"Exists\"}]"}}}"#;
    let kept = willrun::admission::live::fact(namespace).unwrap().unwrap();
    assert_eq!(against(&format!("{kept}\n{TAINTED_NODE}"), &job), "warning capacity/untolerated-taint");
}

#[test]
fn gke_may_create_a_node_pool_for_the_pod() {
    let in_pool =
        |pool| CPU_NODE.replace("name: a", &format!("name: a, labels: {{cloud.google.com/gke-nodepool: {pool}}}"));
    let of_class = with_spec(JOB, "template: {spec: {nodeSelector: {cloud.google.com/compute-class: gpu}}}");
    assert_eq!(against(&in_pool("general"), JOB), NO_GPU);
    assert_eq!(against(&in_pool("nap-1a2b"), JOB), "warning accelerator/exceeds-node");
    assert_eq!(against(&in_pool("general"), &of_class), "warning capacity/no-matching-node");
}
