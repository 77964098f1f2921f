//! Pods that fit one by one, but perhaps not together.

use super::build::*;
use crate::support::{example, pod, with_spec};

const PROVED: &str = "error capacity/gang-too-large";
const IN_DOUBT: &str = "warning capacity/gang-too-large";

fn gpus(count: u32) -> String {
    asking(&format!("nvidia.com/gpu: {count}"), "{}")
}

#[test]
fn a_gang_needs_whole_pods_on_each_node() {
    let cluster = gpu_nodes("gpu", 3, 4);
    check(&cluster, &gang(&[("a", 3, &gpus(3))])).is_clean();
    check(&cluster, &gang(&[("a", 4, &gpus(3))]))
        .gives(&["error capacity/gang-too-large spec.tasks[0].replicas"])
        .says("4 pods must run together, but the cluster has room for 3 at most")
        .says("3 nodes, each with room for 1 by nvidia.com/gpu");
}

#[test]
fn pods_that_work_on_their_own_only_warn() {
    let cluster = gpu_nodes("gpu", 3, 4);
    check(&cluster, &job(4, &gpus(3))).gives(&["warning capacity/partial-fit spec.parallelism"]).says("3 of its 4");
    check(&cluster, &with_spec(&gang(&[("a", 4, &gpus(3))]), "minAvailable: 3")).only("warning capacity/partial-fit");
    check(&cluster, &with_spec(&job(4, &gpus(3)), "completions: 3")).is_clean();
}

#[test]
fn unlike_groups_are_an_error_only_with_a_proof() {
    let cluster = gpu_nodes("gpu", 2, 8);
    let with = |large, small| check(&cluster, &gang(&[("a", 2, &gpus(large)), ("b", 1, &gpus(small))]));
    with(5, 3).is_clean();
    with(8, 1).only(PROVED);
    with(6, 5).only(PROVED).says("other pods need the same nodes");
    with(5, 4).only(PROVED);
}

#[test]
fn a_packing_that_merely_failed_is_a_warning() {
    // Each node can take 5+3+2 or 4+3+3, which filling with the largest first never finds.
    let cluster = gpu_nodes("gpu", 2, 10);
    let groups =
        [("a", 1, 5), ("b", 1, 4), ("c", 3, 3), ("d", 1, 2)].map(|(role, pods, size)| (role, pods, gpus(size)));
    let job = gang(&groups.each_ref().map(|(role, pods, pod)| (*role, *pods, pod.as_str())));
    check(&cluster, &job).only(IN_DOUBT).says("room was found for only 5");
}

#[test]
fn pods_without_gpus_leave_the_gpu_nodes_to_those_with() {
    let cluster = nodes("cpu", 1, "{}") + &nodes("gpu", 1, "status: {allocatable: {nvidia.com/gpu: 1}}");
    let (head, worker) = (asking("cpu: 8", "{}"), asking("cpu: 8, nvidia.com/gpu: 1", "{}"));
    check(&cluster, &gang(&[("head", 1, &head), ("worker", 1, &worker)])).is_clean();
    check(&cluster, &gang(&[("head", 2, &head), ("worker", 1, &worker)])).only(PROVED);
}

#[test]
fn a_pod_that_fits_nowhere_is_the_only_finding() {
    check(&gpu_nodes("gpu", 1, 8), &gang(&[("a", 9, &gpus(1)), ("b", 9, &pod("nodeSelector: {a: b}"))]))
        .only("error capacity/no-matching-node");
}

#[test]
fn a_pool_counts_at_its_largest_and_as_its_best_machine() {
    let cluster = facts("pools: [{name: spot, machineType: [g5.xlarge, g5.12xlarge], maxNodes: 2}]");
    check(&cluster, &gang(&[("a", 8, &gpus(1))])).is_clean();
    check(&cluster, &gang(&[("a", 9, &gpus(1))])).only(PROVED);
    check(&(cluster + &facts("lists: {partial: [Node]}")), &gang(&[("a", 9, &gpus(1))])).only(IN_DOUBT);
}

#[test]
fn a_gang_that_fits_only_the_nominal_size_is_in_doubt() {
    let cluster = facts("pools: [{name: a, machineType: m5.xlarge, maxNodes: 1}]");
    check(&cluster, &gang(&[("a", 2, &asking("cpu: 2", "{}"))])).only(IN_DOUBT);
    check(&cluster, &gang(&[("a", 3, &asking("cpu: 2", "{}"))])).only(PROVED);
}

#[test]
fn a_node_pools_limits_stop_one_pod_but_only_slow_a_gang() {
    let pool = |gpus: u32| {
        format!(
            "{{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {{name: gpu}}, spec: {{limits: {{nvidia.com/gpu: {gpus}}},
              template: {{spec: {{nodeClassRef: {{group: karpenter.k8s.aws, kind: EC2NodeClass, name: a}},
                requirements: [{{key: karpenter.k8s.aws/instance-family, operator: In, values: [g5]}}]}}}}}}}}"
        )
    };
    check(&pool(16), &gang(&[("a", 2, &gpus(8))])).is_clean();
    check(&pool(16), &gang(&[("a", 3, &gpus(8))])).only(IN_DOUBT);
    check(&with_spec(&pool(99), "limits: {nodes: 2}"), &gang(&[("a", 3, &gpus(8))])).only(IN_DOUBT);
    assert_eq!(check(&pool(4), &gpus(8)).first().severity.name(), "error");
    check(&pool(16), &pod("nodeSelector: {team: nlp}")).only("error capacity/no-matching-node");
}

#[test]
fn the_largest_counts_are_ordinary() {
    let most = i32::MAX as u64;
    assert_eq!(placed(&nodes("n", 3, "{}"), &job(most, &pod("{}"))), 24);
    assert_eq!(placed(&facts("pools: [{name: a, machineType: m5.xlarge}]"), &job(most, &pod("{}"))), most);
    let huge = facts("pools: [{name: a, allocatable: {cpu: 9E}, maxNodes: 9000000000000000000}]");
    assert_eq!(placed(&huge, &gang(&[("a", most, &pod("{}")), ("b", most, &asking("cpu: 1E", "{}"))])), 2 * most);
}

#[test]
fn a_maximum_that_cannot_be_reached_warns_unless_it_means_no_ceiling() {
    let cluster = facts("pools: [{name: gpu, machineType: p5.48xlarge, maxNodes: 8}]");
    let with = |max: u32| {
        let spec = format!("{{enableInTreeAutoscaling: true, workerGroupSpecs: {{0: {{maxReplicas: {max}}}}}}}");
        check(&cluster, &with_spec(&example("jobs/raycluster.yaml"), &spec))
    };
    with(5000).gives(&["warning capacity/unreachable-maximum spec.workerGroupSpecs[0].maxReplicas"]);
    with(2147483647).is_clean();
}
