//! TPU slices: their topologies, their hosts' chips, and a Ray group's `numOfHosts`.

use super::{both, expect, fixed, pod, worker};
use crate::support::{Site, check, patch, pod as plain_pod};

const ACCELERATOR: &str = "cloud.google.com/gke-tpu-accelerator";
const TOPOLOGY: &str = "cloud.google.com/gke-tpu-topology";

fn chips(count: u32) -> String {
    format!("containers: {{0: {{resources: {{limits: {{nvidia.com/gpu: 0, google.com/tpu: {count}}}}}}}}}")
}

fn slice(accelerator: &str, topology: &str, count: u32) -> String {
    both(format!("nodeSelector: {{{ACCELERATOR}: {accelerator}, {TOPOLOGY}: {topology}}}"), chips(count))
}

/// Each finding on a plain Pod, as `severity rule`.
fn findings(fields: &str) -> Vec<String> {
    let found = check(plain_pod(&format!("{{{fields}}}"))).report.diagnostics;
    found.iter().map(|finding| format!("{} {}", finding.severity.name(), finding.rule)).collect()
}

#[test]
fn each_generation_has_its_topologies() {
    for (accelerator, valid, invalid) in [
        ("tpu-v4-podslice", "2x2x1 2x4x4 4x4x4 8x4x4 4x4x256 16x16x16", "2x2 1x2x2 4x4x6 16x16x20 4x4x260"),
        ("tpu-v5p-slice", "2x2x2 16x4x4 4x4x256 16x20x28", "2x4x8 20x4x4 16x24x24 04x4x4"),
        ("tpu7x", "2x2x1 16x24x24 4x24x4", "24x24x24 4x4"),
        ("tpu-v6e-slice", "2x2 2x4 8x16 16x16", "4x2 2x8 16x32 4X4 v6e-16"),
        ("tpu-v5-lite-device", "2x2", "4x4"),
    ] {
        for topology in valid.split(' ') {
            assert_eq!(findings(&slice(accelerator, topology, 4)), [""; 0], "{accelerator} {topology}");
        }
        for topology in invalid.split(' ') {
            assert_eq!(findings(&slice(accelerator, topology, 4)), ["error accelerator/tpu-topology"], "{topology}");
        }
    }
}

#[test]
fn what_may_be_newer_than_the_table_is_a_warning() {
    assert_eq!(findings(&slice("tpu-v9-slice", "3x3", 9)), ["warning accelerator/tpu-topology"]);
    assert_eq!(findings(&slice("tpu7", "8x8x8", 4)), ["warning accelerator/tpu-topology"]);
}

#[test]
fn a_pod_takes_all_the_chips_of_its_host() {
    for (accelerator, topology, valid, invalid) in [
        ("tpu-v6e-slice", "1x1", 1, 4),
        ("tpu-v6e-slice", "2x2", 4, 1),
        ("tpu-v6e-slice", "2x4", 8, 2),
        ("tpu-v6e-slice", "4x4", 4, 8),
        ("tpu-v5-lite-device", "2x4", 8, 4),
        ("tpu7x", "1x1x1", 1, 2),
    ] {
        assert_eq!(findings(&slice(accelerator, topology, valid)), [""; 0], "{topology}");
        assert_eq!(findings(&slice(accelerator, topology, invalid)), ["error accelerator/tpu-chips"], "{topology}");
    }
    let second = "containers: {1: {name: b, image: b, resources: {limits: {google.com/tpu: 2}}}, 0:";
    assert_eq!(findings(&slice("tpu7x", "2x2x1", 2).replace("containers: {0:", second)), [""; 0]);
}

#[test]
fn the_labels_may_come_from_affinity_but_not_for_rays_autoscaler() {
    let requirement = |key, value| format!("{{key: {key}, operator: In, values: [{value}]}}");
    let term = both(requirement(ACCELERATOR, "tpu-v6e-slice"), requirement(TOPOLOGY, "2x2"));
    let required = format!(
        "requiredDuringSchedulingIgnoredDuringExecution: {{nodeSelectorTerms: [{{matchExpressions: [{term}]}}]}}"
    );
    let by_affinity = |count| both(format!("affinity: {{nodeAffinity: {{{required}}}}}"), chips(count));
    assert_eq!(findings(&by_affinity(4)), [""; 0]);
    assert_eq!(findings(&by_affinity(2)), ["error accelerator/tpu-chips"]);

    let unselected = "warning accelerator/tpu-selector spec.nodeSelector";
    expect(
        "raycluster",
        &[
            (worker(&pod(&by_affinity(4))), unselected),
            (fixed(worker(&pod(&by_affinity(4)))), ""),
            (worker(&pod(&chips(4))), unselected),
            (worker("resources: {TPU: '0'}"), unselected),
        ],
    );
}

#[test]
fn missing_labels_are_an_error_on_gke_unless_a_queue_may_add_them() {
    let gke = Site::cluster("{apiVersion: willrun/v1, kind: ClusterFacts, provider: gke}");
    let unselected = plain_pod(&format!("{{{}}}", chips(4)));
    gke.check(&unselected).gives(&["error accelerator/tpu-selector spec.nodeSelector"]);
    gke.check(patch(&unselected, "metadata: {labels: {kueue.x-k8s.io/queue-name: team}}"))
        .gives(&["warning accelerator/tpu-selector spec.nodeSelector"]);
}

#[test]
fn a_replica_has_one_pod_for_each_host() {
    let group = |hosts: &str, topology: &str, count| {
        worker(&both(format!("numOfHosts: {hosts}"), pod(&slice("tpu-v6e-slice", topology, count))))
    };
    let sub_slice = "template: {metadata: {annotations: {cloud.google.com/gke-tpu-slice-topology: 4x4}}, spec:";
    let wrong = "error ray/tpu-hosts numOfHosts";
    expect(
        "raycluster",
        &[
            (group("2", "2x4", 4), ""),
            (group("1", "2x4", 8), ""),
            (group("2", "2x4", 8), wrong),
            (group("null", "4x4", 4), wrong),
            (group("4", "8x8", 4).replace("template: {spec:", sub_slice), ""),
            (group("4", "4x4", 8), "error accelerator/tpu-chips [google.com/tpu]"),
            (group("1", "4x5", 4), "error accelerator/tpu-topology gke-tpu-topology]"),
        ],
    );
}
