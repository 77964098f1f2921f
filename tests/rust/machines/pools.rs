//! What a ClusterConfig or a NodePool offers, as jobs see it.

use willrun::Severity;

use super::karpenter::{instance, node_pool};
use super::kubelet::kubelet;
use super::{config, managed, self_managed};
use crate::support::{Site, container, example, with_spec};

const FITS: Option<Severity> = None;
const MAY_NOT_FIT: Option<Severity> = Some(Severity::Warning);
const NEVER_FITS: Option<Severity> = Some(Severity::Error);

fn verdict(cluster: &str, limits: &str, selector: &str) -> Option<Severity> {
    let pod = container(&format!("resources: {{requests: null, limits: {{{limits}}}}}"));
    let findings =
        Site::cluster(cluster).check(with_spec(&pod, &format!("nodeSelector: {{{selector}}}"))).report.diagnostics;
    let of_placement =
        findings.iter().filter(|d| d.rule.starts_with("capacity/") || d.rule.starts_with("accelerator/"));
    of_placement.map(|finding| finding.severity).max()
}

#[track_caller]
fn assert_limits(cluster: &str, expected: &[(&str, Option<Severity>)]) {
    for &(limits, severity) in expected {
        assert_eq!(verdict(cluster, limits, ""), severity, "{limits}\n{cluster}");
    }
}

#[track_caller]
fn assert_selectors(cluster: &str, expected: &[(&str, Option<Severity>)]) {
    for &(selector, severity) in expected {
        assert_eq!(verdict(cluster, "cpu: 1", selector), severity, "{selector}\n{cluster}");
    }
}

/// How many of a thousand tiny pods the cluster takes.
fn placed(cluster: &str, cpu: &str) -> u64 {
    let container = format!("{{resources: {{limits: null, requests: {{cpu: {cpu}, memory: 1Mi}}}}}}");
    let spec =
        format!("{{parallelism: 1000, completions: 1000, template: {{spec: {{containers: {{0: {container}}}}}}}}}");
    Site::cluster(cluster).plan(&with_spec(&example("jobs/job.yaml"), &spec))["placement"]["placed"].as_u64().unwrap()
}

#[test]
fn a_stock_group_has_an_exact_cpu_and_a_band_of_memory() {
    assert_limits(
        &managed("instanceType: m5.xlarge"),
        &[
            ("cpu: 3770m, memory: 14162Mi", FITS),
            ("cpu: 3920m", MAY_NOT_FIT),
            ("cpu: 3921m", NEVER_FITS),
            ("memory: 14163Mi", MAY_NOT_FIT),
            ("memory: 16Gi", NEVER_FITS),
            ("ephemeral-storage: 71Gi", FITS),
            ("ephemeral-storage: 81Gi", NEVER_FITS),
        ],
    );
}

#[test]
fn a_custom_bootstrap_may_reserve_nothing() {
    for custom in
        ["preBootstrapCommands: [tune]", "ami: ami-1, amiFamily: AmazonLinux2023", "overrideBootstrapCommand: join"]
    {
        assert_limits(
            &managed(custom),
            &[("cpu: 2", MAY_NOT_FIT), ("cpu: 2001m", NEVER_FITS), ("ephemeral-storage: 1Ti", FITS)],
        );
    }
}

#[test]
fn the_kubelets_settings_change_the_reservation() {
    let group = |settings: &str| self_managed(&format!("instanceType: m5.xlarge, kubeletExtraConfig: {{{settings}}}"));
    assert_limits(&group("systemReserved: {cpu: '1'}"), &[("cpu: 2920m", MAY_NOT_FIT), ("cpu: 2921m", NEVER_FITS)]);
    assert_limits(&group("kubeReserved: {memory: 4Gi}"), &[("memory: 12Gi", MAY_NOT_FIT), ("cpu: 3921m", NEVER_FITS)]);
    assert_limits(&group("reservedSystemCPUs: 0-1"), &[("cpu: 2", MAY_NOT_FIT), ("cpu: 2001m", NEVER_FITS)]);
    let (common, plain) = (kubelet("kubeReserved: {cpu: 10m}"), managed("instanceType: m5.xlarge"));
    for cluster in [format!("{common}\n---\n{plain}"), format!("{plain}\n---\n{common}")] {
        assert_limits(&cluster, &[("cpu: 3990m", MAY_NOT_FIT), ("cpu: 3991m", NEVER_FITS)]);
    }
}

#[test]
fn types_that_only_aws_can_tell_fault_nothing() {
    for unknown in
        ["instanceSelector: {gpus: 1}", "launchTemplate: {id: lt-1}", "instanceTypes: [m5.large, p9.96xlarge]"]
    {
        assert_limits(&managed(unknown), &[("cpu: 500, nvidia.com/gpu: 64", FITS)]);
    }
    assert_limits(&managed("instanceType: g6f.large"), &[("nvidia.com/gpu: 1", FITS)]);
}

#[test]
fn nodes_from_elsewhere_fault_nothing() {
    for other in ["autoModeConfig: {enabled: true}", "fargateProfiles: [{name: a}]", "karpenter: {version: 1.2.1}"] {
        assert_ne!(verdict(&format!("{}\n{other}", managed("")), "cpu: 64", ""), NEVER_FITS, "{other}");
    }
    assert_ne!(verdict(&config(""), "cpu: 64", ""), NEVER_FITS);
    assert_eq!(verdict(&format!("{}\nautoModeConfig: {{enabled: false}}", managed("")), "cpu: 64", ""), NEVER_FITS);
}

#[test]
fn efa_is_that_of_the_poorest_type() {
    let efa = |count| format!("vpc.amazonaws.com/efa: {count}");
    let types = "instanceTypes: [p4d.24xlarge, p5.48xlarge]";
    assert_limits(&managed(&format!("{types}, efaEnabled: true")), &[(&efa(4), FITS), (&efa(5), NEVER_FITS)]);
    assert_limits(&managed(types), &[(&efa(1), NEVER_FITS)]);
    assert_limits(&managed(&format!("{types}, launchTemplate: {{id: lt-1}}")), &[(&efa(32), FITS)]);
}

#[test]
fn a_groups_labels_and_taints() {
    assert_selectors(
        &managed("labels: {team: a}, spot: true, availabilityZones: [us-west-2a]"),
        &[
            ("team: a, eks.amazonaws.com/nodegroup: gpu, alpha.eksctl.io/cluster-name: ml", FITS),
            ("eks.amazonaws.com/capacityType: SPOT, topology.kubernetes.io/zone: us-west-2a", FITS),
            ("team: b", NEVER_FITS),
            ("topology.kubernetes.io/zone: us-west-2b", NEVER_FITS),
            ("kubernetes.io/arch: arm64", NEVER_FITS),
            ("set-by-an-add-on: a", MAY_NOT_FIT),
        ],
    );
    assert_selectors(&self_managed(""), &[("eks.amazonaws.com/nodegroup: gpu", NEVER_FITS)]);
    assert_selectors(&self_managed("taints: {team: 'a:NoSchedule'}"), &[("", NEVER_FITS)]);
}

#[test]
fn sizes_and_pod_slots() {
    for (cluster, pods) in [
        (managed(""), 2 * 29),
        (managed("minSize: 0"), 29),
        (managed("desiredCapacity: 1, maxSize: 3, maxPodsPerNode: 10"), 30),
        (managed("desiredCapacity: 1, instanceType: m5.4xlarge"), 110),
        (self_managed("desiredCapacity: 1, instanceType: m5.4xlarge"), 234),
        (self_managed("desiredCapacity: 1, kubeletExtraConfig: {maxPods: 7}"), 7),
    ] {
        assert_eq!(placed(&cluster, "1m"), pods, "{cluster}");
    }
}

#[test]
fn a_node_pool_offers_every_type_that_passes() {
    let pool = node_pool(&format!("{}, {}", instance("family", "In", "g5, c5"), instance("cpu", "Lte", "'48'")), "{}");
    assert_limits(
        &pool,
        &[("cpu: 47, nvidia.com/gpu: 4", FITS), ("nvidia.com/gpu: 5", NEVER_FITS), ("cpu: 49", NEVER_FITS)],
    );
    assert_selectors(
        &pool,
        &[
            ("karpenter.k8s.aws/instance-gpu-name: a10g, karpenter.sh/nodepool: gpu", FITS),
            ("karpenter.sh/capacity-type: spot, topology.kubernetes.io/zone: us-west-2a", FITS),
            ("karpenter.k8s.aws/instance-gpu-name: h100", NEVER_FITS),
            ("team: a", NEVER_FITS),
        ],
    );
}

#[test]
fn a_node_pools_own_labels_and_taints() {
    let requirements =
        "{key: team, operator: NotIn, values: [a]}, {key: karpenter.sh/capacity-type, operator: In, values: [spot]}";
    let template = "{metadata: {labels: {tier: gold}}, spec: {startupTaints: [{key: a, effect: NoSchedule}]}}";
    assert_selectors(
        &node_pool(requirements, &format!("template: {template}")),
        &[
            ("team: b, tier: gold", FITS),
            ("team: a", NEVER_FITS),
            ("karpenter.sh/capacity-type: on-demand", NEVER_FITS),
        ],
    );
    assert_selectors(&node_pool("", "template: {spec: {taints: [{key: a, effect: NoSchedule}]}}"), &[("", NEVER_FITS)]);
}

#[test]
fn a_node_pools_limits_cap_the_machines() {
    let g5 = instance("family", "In", "g5");
    assert_limits(
        &node_pool(&g5, "limits: {cpu: 100}"),
        &[("nvidia.com/gpu: 4", FITS), ("nvidia.com/gpu: 5", NEVER_FITS)],
    );
    let small = "{key: node.kubernetes.io/instance-type, operator: In, values: [m5.large]}";
    assert_eq!(placed(&node_pool(small, "replicas: 3"), "1"), 3);
    assert_eq!(placed(&node_pool(small, "limits: {nodes: 5}"), "1"), 5);
}

#[test]
fn machines_that_we_do_not_know_fault_nothing() {
    let unknown_type = "{key: node.kubernetes.io/instance-type, operator: In, values: [m5.large, p9.96xlarge]}";
    let azure = "template: {spec: {nodeClassRef: {group: karpenter.azure.com, kind: AKSNodeClass}}}";
    for pool in
        [node_pool(unknown_type, "{}"), node_pool(&instance("family", "In", "c5, p9"), "{}"), node_pool("", azure)]
    {
        assert_limits(&pool, &[("cpu: 2000, nvidia.com/gpu: 64", FITS)]);
    }
}
