use willrun::admission::live::{fact, header, resources};

use super::*;

fn node() -> Value {
    let status = json!({"allocatable": {"cpu": "64", "memory": "512Gi", "pods": "110", "nvidia.com/gpu": "8"}});
    json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": "gpu-1"}, "status": status})
}

#[test]
fn live_nodes_deny_only_on_a_cluster_of_fixed_size_whose_nodes_are_all_known() {
    let nodes = ["Node".to_owned()];
    let allows = |config: &str, partial: &[String]| {
        let facts = [header("v1.99.3-eks-1", &nodes, partial), fact(&node().to_string()).unwrap().unwrap()].join("\n");
        let setup =
            Setup { cluster: &[Source::new("", &facts)], config: Some(Source::new("", config)), ..Setup::default() };
        Webhook(Engine::new(&setup).unwrap()).respond(creation(job(9)))["allowed"] == true
    };
    assert!(allows("{}", &[]));
    assert!(!allows("assume: {fixedSize: true}", &[]));
    assert!(allows("assume: {fixedSize: true}", &nodes));
}

#[test]
fn a_heartbeat_changes_no_fact() {
    let beating = with(node(), "/status/conditions", json!([{"type": "Ready", "lastHeartbeatTime": "now"}]));
    assert_eq!(fact(&beating.to_string()), fact(&node().to_string()));
}

#[test]
fn an_object_that_would_stop_an_engine_is_refused_alone() {
    assert!(fact(&with(node(), "/status/allocatable/cpu", json!("many")).to_string()).unwrap_err().contains("many"));
}

#[test]
fn only_two_config_maps_are_watched_and_no_admission_policy() {
    let watched = resources();
    let names: Vec<_> = watched.iter().filter(|it| it.plural == "configmaps").map(|it| it.name).collect();
    assert_eq!(names, ["arena-config", "kueue-manager-config"]);
    assert!(watched.iter().all(|it| it.group != "admissionregistration.k8s.io"));
}
