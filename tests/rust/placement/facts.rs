//! Reading Nodes and ClusterFacts.

use super::build::*;
use crate::support::{Site, pod};

#[track_caller]
fn refusal(cluster: &str) -> String {
    Site::cluster(cluster).engine().err().expect("the cluster file was accepted").to_string()
}

#[test]
fn a_node_whose_values_make_no_sense_is_refused_with_its_line() {
    let node = |rest: &str| format!("apiVersion: v1\nkind: Node\nmetadata: {{name: a}}\n{rest}");
    for (rest, words) in [
        ("status: {allocatable: {cpu: lots}}", "`lots`, not an amount"),
        ("status: {allocatable: {cpu: -1}}", "not an amount"),
        ("status: {allocatable: [cpu]}", "not a map"),
        ("spec: {taints: [{key: a, effect: NO_SCHEDULE}]}", "not NoSchedule"),
        ("spec: {taints: [{key: a}]}", "needs a `key` and an `effect`"),
        ("spec: {unschedulable: maybe}", "not true or false"),
    ] {
        let message = refusal(&node(rest));
        assert!(message.starts_with("cluster.yaml:4:") && message.contains(words), "{message}");
    }
}

#[test]
fn capacity_stands_in_for_allocatable_and_the_catalog_for_both() {
    let many = job(99, &pod("{}"));
    assert_eq!(placed(&nodes("n", 1, "status: {allocatable: null, capacity: {cpu: 5, pods: 9}}"), &many), 5);
    assert_eq!(
        placed(&nodes("n", 1, &format!("{{status: null, metadata: {{labels: {{{TYPE}: m5.xlarge}}}}}}")), &many),
        3
    );
}

#[test]
fn a_node_that_is_given_twice_counts_once() {
    assert_eq!(placed(&nodes("n", 2, "{}").repeat(2), &job(99, &pod("{}"))), 16);
}

#[test]
fn like_nodes_are_one_pool() {
    let plan = placement(&nodes("n", 200, "metadata: {labels: {serial: s$i}}"), &job(1600, &pod("{}")));
    assert_eq!((plan["pools"].as_array().unwrap().len(), &plan["pools"][0]["nodes"]), (1, &200.into()));
}

#[test]
fn a_groups_nodes_count_against_its_size_and_outrank_the_catalog() {
    let labels = format!("{{eks.amazonaws.com/nodegroup: gpu, {TYPE}: g5.xlarge}}");
    let time_sliced =
        nodes("n", 1, &format!("{{metadata: {{labels: {labels}}}, status: {{allocatable: {{nvidia.com/gpu: 4}}}}}}"));
    let group = facts("pools: [{name: gpu, machineType: g5.xlarge, maxNodes: 3}]");
    let many = job(99, &asking("nvidia.com/gpu: 1", "{}"));
    assert_eq!(placed(&group, &many), 3);
    assert_eq!(placed(&(time_sliced + &group), &many), 12);
}

#[test]
fn stated_amounts_outrank_the_machine_type() {
    let cluster =
        facts("pools: [{name: a, machineType: p4d.24xlarge, allocatable: {nvidia.com/gpu: 56}, maxNodes: 1}]");
    assert_eq!(placed(&cluster, &job(99, &asking("nvidia.com/gpu: 1", "{}"))), 56);
    let on_premises = facts("pools: [{name: a, allocatable: {cpu: 8}}]");
    check(&on_premises, &asking("memory: 9Ti", "{}")).is_clean();
    check(&on_premises, &asking("nvidia.com/gpu: 1", "{}")).only("error accelerator/exceeds-node");
}

#[test]
fn a_fault_in_cluster_facts_refuses_the_file_and_is_one_finding_under_check() {
    for (fields, words) in [
        ("apiVersion: willrun/v2", "not `willrun/v1`"),
        ("pool: []", "did you mean `pools`?"),
        ("provider: aws", "not eks, gke or aks"),
        ("kubernetesVersion: latest", "not a version"),
        ("snapshot: 1", "not true or false"),
        ("lists: {complete: [Nodes]}", "not a kind"),
        ("pools: {a: b}", "not a list"),
        ("pools: [{machineType: a}]", "needs a `name`"),
        ("pools: [{name: a}]", "needs a `machineType`"),
        ("pools: [{name: a, machinetype: b}]", "did you mean `machineType`?"),
        ("pools: [{name: a, machineType: []}]", "not a string"),
        ("pools: [{name: a, machineType: b}, {name: a, machineType: b}]", "two pools are named `a`"),
        ("pools: [{name: a, machineType: b, maxNodes: -1}]", "not a count"),
        ("pools: [{name: a, machineType: b, minNodes: 2, maxNodes: 1}]", "above the `maxNodes`"),
        ("pools: [{name: a, allocatable: {memory: 16GB}}]", "not an amount"),
        ("pools: [{name: a, machineType: b, labels: {spot: true}}]", "not a string"),
        ("pools: [{name: a, machineType: b, labels: {team: a b}}]", "has a space"),
        (
            "pools: [{name: a, machineType: b, taints: [{key: a, effect: NoSchedule, values: b}]}]",
            "did you mean `value`?",
        ),
    ] {
        assert!(refusal(&facts(fields)).contains(words), "{}", refusal(&facts(fields)));
        Site::default().check(facts(fields)).only("error capacity/unreadable-facts").says(words);
    }
}

#[test]
fn a_list_can_be_marked_complete_though_it_is_empty_and_partial_outranks_that() {
    let queued = crate::support::with_spec(&gang(&[("a", 1, &pod("{}"))]), "queue: research");
    let verdict = |lists: &str| {
        let report = Site::cluster(&facts(&format!("lists: {{{lists}}}"))).check(&queued).report;
        (report.summary.errors, report.summary.warnings)
    };
    assert_eq!(verdict(""), (0, 0));
    assert_eq!(verdict("complete: [Queue]"), (1, 0));
    assert_eq!(verdict("complete: [Queue], partial: [Queue]"), (0, 1));
}
