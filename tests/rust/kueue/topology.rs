//! Topology-Aware Scheduling.

use serde_json::json;

use super::*;

const RACK: &str = "example.com/rack";
const REQUIRED: (&str, &str) = ("required-topology", RACK);
const SLICE: (&str, &str) = ("slice-required-topology", RACK);
const LAYERS: &str = "slice-required-topology-constraints";
const REFUSED: &str = "error kueue/topology";
const NO_FLAVOR: &str = "error kueue/no-flavor";

fn template(annotations: &[(&str, &str)]) -> serde_json::Value {
    let named = annotations.iter().map(|(key, value)| (format!("kueue.x-k8s.io/podset-{key}"), json!(value)));
    json!({"metadata": {"annotations": named.collect::<serde_json::Map<_, _>>()}})
}

/// A Job of 4 pods.
fn asking(annotations: &[(&str, &str)]) -> String {
    with_spec(&pods(4), &json!({"template": template(annotations)}).to_string())
}

/// The flavor `racks` has a topology, and `a` has none.
fn with_racks(groups: &[String]) -> String {
    queues(groups, "")
        + &object("ResourceFlavor", "racks", "nodeLabels: {pool: gpu}, topologyName: hall")
        + &object("Topology", "hall", &format!("levels: [{{nodeLabel: {RACK}}}]"))
}

#[test]
fn a_flavor_must_match_the_topology_that_a_pod_asks_for() {
    let only = with_racks(&[group(&["cpu", "nvidia.com/gpu"], &["racks"])]);
    let mixed = with_racks(&[group(&["cpu", "nvidia.com/gpu"], &["racks"]), group(&["pods"], &["a"])]);
    let unconstrained = asking(&[("unconstrained-topology", "true")]);
    assert_eq!(against(&only, JOB), "");
    assert_eq!(against(&mixed, JOB), NO_FLAVOR);
    assert_eq!(against(&mixed, &asking(&[REQUIRED])), "");
    assert_eq!(against(&mixed, &unconstrained), "");
    assert_eq!(against(&gpu_queue(""), &unconstrained), NO_FLAVOR);
    Site::cluster(&only).check(asking(&[("preferred-topology", "example.com/row")])).says("no level `example.com/row`");
    assert_eq!(against(&(mixed + &configuration("featureGates: {TopologyAwareScheduling: false}")), JOB), "");
}

#[test]
fn a_topology_or_a_priority_class_is_missing_only_by_a_complete_list() {
    let cluster = with_racks(&[group(&["cpu", "nvidia.com/gpu"], &["racks"])]);
    let complete =
        "---\n{apiVersion: willrun/v1, kind: ClusterFacts, lists: {complete: [Topology, WorkloadPriorityClass]}}";
    let renamed = cluster.replace("topologyName: hall", "topologyName: room");
    assert_eq!(against(&renamed, JOB), "warning kueue/queue");
    assert_eq!(against(&(renamed + complete), JOB), "error kueue/queue");
    let urgent = patch(JOB, "metadata: {labels: {kueue.x-k8s.io/priority-class: urgent}}");
    assert_eq!(against(&cluster, &urgent), "");
    Site::cluster(&(cluster + complete)).check(urgent).says("WorkloadPriorityClass `urgent` does not exist");
}

#[test]
fn slices_fit_their_pod_set() {
    for (annotations, expected) in [
        (&[SLICE, ("slice-size", "4")][..], ""),
        (&[SLICE, ("slice-size", "5")], REFUSED),
        (&[(LAYERS, r#"[{"topology": "a", "size": 4}, {"topology": "b", "size": 2}]"#)], ""),
        (&[(LAYERS, r#"[{"topology": "a", "size": 8}]"#)], REFUSED),
        (&[(LAYERS, r#"[{"topology": "a", "size": 4}, {"topology": "b", "size": 3}]"#)], REFUSED),
        (&[(LAYERS, r#"[{"topology": "a", "size": 4}, {"topology": "a", "size": 2}]"#)], REFUSED),
        (&[(LAYERS, r#"[{"topology": "a", "size": 4}, {"topology": "b"}]"#)], REFUSED),
        (&[(LAYERS, "[]")], REFUSED),
        (&[(LAYERS, "rack")], REFUSED),
        (&[SLICE, ("slice-size", "4"), (LAYERS, r#"[{"topology": "a", "size": 4}]"#)], REFUSED),
    ] {
        assert_eq!(verdict(&check(asking(annotations))), expected, "{annotations:?}");
    }
}

#[test]
fn an_elastic_job_takes_no_level() {
    let elastic =
        |annotations| patch(&asking(annotations), "metadata: {annotations: {kueue.x-k8s.io/elastic-job: 'true'}}");
    assert_eq!(verdict(&check(elastic(&[REQUIRED]))), REFUSED);
    check(elastic(&[("unconstrained-topology", "true")])).is_clean();
    Site::config("operators: {kueue: '0.16'}").check(elastic(&[REQUIRED])).is_clean();
}

#[test]
fn a_group_joins_one_pod_and_its_workers() {
    let job = |leader: &[(&str, &str)], workers: &[(&str, &str)]| {
        let roles = json!({"Master": {"template": template(leader)}, "Worker": {"template": template(workers)}});
        verdict(&check(with_spec(&queued("pytorchjob"), &json!({"pytorchReplicaSpecs": roles}).to_string())))
    };
    let name = ("group-name", "ranks");
    assert_eq!(job(&[REQUIRED, name], &[REQUIRED, name]), "");
    assert_eq!(job(&[REQUIRED], &[REQUIRED, name]), REFUSED);
    assert_eq!(job(&[REQUIRED, name], &[("preferred-topology", RACK), name]), REFUSED);
    assert_eq!(job(&[REQUIRED], &[REQUIRED, ("group-name", "7")]), REFUSED);
    assert_eq!(job(&[REQUIRED], &[name]), REFUSED);
}

#[test]
fn a_leader_without_a_template_is_in_its_workers_pod_set() {
    let set = |size: &str| {
        let group =
            json!({"size": 4, "leaderTemplate": null, "workerTemplate": template(&[SLICE, ("slice-size", size)])});
        let set = with_spec(&queued("leaderworkerset"), &json!({"leaderWorkerTemplate": group}).to_string());
        verdict(&check(set)).contains(REFUSED)
    };
    assert_eq!([set("4"), set("5")], [false, true]);
}
