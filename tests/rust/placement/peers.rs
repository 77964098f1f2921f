//! Pods that limit each other: ports, pod affinity, anti-affinity and topology spread.

use super::build::*;
use crate::support::{container, pod, with_spec};

const OWN_ROLE: &str = "labelSelector: {matchLabels: {role: main}}";
const PROVED: &str = "error capacity/gang-too-large";

/// One node in zone `a`, and three in `b`.
fn zones() -> String {
    nodes("a", 1, "metadata: {labels: {zone: a}}") + &nodes("b", 3, "metadata: {labels: {zone: b}}")
}

fn tied(field: &str, key: &str, selector: &str) -> String {
    pod(&format!("affinity: {{{field}: {{{REQUIRED}: [{{topologyKey: {key}, {selector}}}]}}}}"))
}

fn apart(key: &str, selector: &str) -> String {
    tied("podAntiAffinity", key, selector)
}

fn spread(key: &str, fields: &str) -> String {
    let constraint = format!("topologyKey: {key}, whenUnsatisfiable: DoNotSchedule, {OWN_ROLE}, {fields}");
    pod(&format!("topologySpreadConstraints: [{{{constraint}}}]"))
}

#[test]
fn a_host_port_allows_one_pod_a_node() {
    let (cluster, with) =
        (nodes("n", 2, "{}"), |port: &str| container(&format!("ports: [{{containerPort: 80, {port}}}]")));
    check(&cluster, &job(3, &with("hostPort: 8080"))).says("room for 1 by host port 8080");
    assert_eq!(placed(&cluster, &job(3, &with(""))), 3);
    assert_eq!(placed(&cluster, &job(3, &with_spec(&with(""), "hostNetwork: true"))), 2);
    assert_eq!(placed(&cluster, &job(3, &pod("hostNetwork: true"))), 3);

    let beside =
        |port| check(&cluster, &gang(&[("a", 2, &with("hostPort: 8080, hostIP: 10.0.0.1")), ("b", 1, &with(port))]));
    beside("hostPort: 8080").only(PROVED);
    for free in ["hostPort: 8081", "hostPort: 8080, protocol: UDP", "hostPort: 8080, hostIP: 10.0.0.2"] {
        beside(free).is_clean();
    }
}

#[test]
fn anti_affinity_allows_one_pod_a_domain() {
    let count = |key, selector| placed(&zones(), &job(9, &apart(key, selector)));
    assert_eq!(count(HOSTNAME, OWN_ROLE), 4);
    assert_eq!(count("zone", OWN_ROLE), 2);
    assert_eq!(count("zone", "labelSelector: {matchLabels: {job-name: train}}"), 2);
    assert_eq!(count("zone", "labelSelector: {}, matchLabelKeys: [controller-uid]"), 2);
    assert_eq!(count("rack", OWN_ROLE), 9, "nodes that lack the key are not limited");
    for of_others in [
        "labelSelector: {matchLabels: {role: other}}",
        "labelSelector: {}, mismatchLabelKeys: [role]",
        "labelSelector: {}, matchLabelKeys: [batch.kubernetes.io/job-completion-index]",
        "labelSelector: {}, namespaces: [elsewhere]",
        "labelSelector: {matchExpressions: [{key: batch.kubernetes.io/controller-uid, operator: DoesNotExist}]}",
    ] {
        assert_eq!(count("zone", of_others), 9, "{of_others}");
    }
}

#[test]
fn anti_affinity_counts_racks_and_the_zones_of_a_pool_that_has_no_nodes_yet() {
    let racked = |name| nodes(name, 20, "metadata: {labels: {rack: r$i}}");
    assert_eq!(placed(&(racked("upper") + &racked("lower")), &job(99, &apart("rack", OWN_ROLE))), 20);
    let pool = facts("pools: [{name: a, machineType: m5.xlarge, maxNodes: 5, labels: {zone: [a, b, c]}}]");
    assert_eq!(placed(&pool, &job(9, &apart("zone", OWN_ROLE))), 3);
    assert_eq!(placed(&pool, &job(9, &apart(HOSTNAME, OWN_ROLE))), 5);
}

#[test]
fn anti_affinity_holds_across_groups_and_both_ways() {
    let (from_all, plain) = (apart(HOSTNAME, "labelSelector: {}"), asking("cpu: 2", "{}"));
    check(&zones(), &gang(&[("a", 2, &from_all), ("b", 8, &plain)])).is_clean();
    assert!(!placement(&zones(), &gang(&[("a", 2, &from_all), ("b", 9, &plain)]))["fits"].as_bool().unwrap());
    let larger = with_spec(&from_all, "containers: {0: {resources: {requests: {cpu: 2}}}}");
    check(&zones(), &gang(&[("a", 2, &from_all), ("b", 3, &larger)])).only(PROVED);
}

#[test]
fn affinity_to_itself_gathers_a_job_in_one_domain() {
    assert_eq!(placed(&zones(), &job(99, &tied("podAffinity", "zone", OWN_ROLE))), 24);
    assert_eq!(placed(&zones(), &job(99, &tied("podAffinity", HOSTNAME, OWN_ROLE))), 8);
    check(&zones(), &job(1, &tied("podAffinity", "rack", OWN_ROLE))).only("error capacity/no-matching-node");
}

#[test]
fn affinity_is_a_proof_only_if_no_other_job_can_match_it() {
    let with = |selector| check(&zones(), &gang(&[("main", 25, &tied("podAffinity", "zone", selector))]));
    with(OWN_ROLE).only("warning capacity/gang-too-large").says("pod affinity keeps them in one `zone`");
    with("labelSelector: {matchLabels: {volcano.sh/job-name: train}}").only(PROVED);
}

#[test]
fn affinity_to_a_lone_pod_of_another_group_follows_it() {
    let follower = tied("podAffinity", HOSTNAME, "labelSelector: {matchLabels: {role: head}}");
    let with =
        |workers| placement(&zones(), &gang(&[("head", 1, &asking("cpu: 3", "{}")), ("worker", workers, &follower)]));
    assert_eq!(with(5)["fits"], true);
    assert_eq!(with(6)["fits"], false);
}

#[test]
fn affinity_to_pods_outside_the_job_goes_unchecked() {
    let checked =
        check(&zones(), &job(30, &tied("podAffinity", HOSTNAME, "labelSelector: {matchLabels: {app: cache}}")));
    assert!(checked.is_clean().report.summary.unchecked[0].contains("pod affinity"));
}

#[test]
fn spread_is_held_back_by_the_smallest_domain() {
    let count = |key, fields| placed(&zones(), &job(99, &spread(key, fields)));
    assert_eq!(count("zone", "maxSkew: 1"), 8 + 9);
    assert_eq!(count("zone", "maxSkew: 3, minDomains: 3"), 3 + 3);
    assert_eq!(count(HOSTNAME, "maxSkew: 1"), 32);
    assert_eq!(count("rack", "maxSkew: 1"), 0);

    let with_closed_zone =
        zones() + &nodes("c", 1, "{metadata: {labels: {zone: c}}, spec: {taints: [{key: a, effect: NoSchedule}]}}");
    assert_eq!(placed(&with_closed_zone, &job(99, &spread("zone", "maxSkew: 1"))), 2);
    assert_eq!(placed(&with_closed_zone, &job(99, &spread("zone", "maxSkew: 1, nodeTaintsPolicy: Honor"))), 17);
}
