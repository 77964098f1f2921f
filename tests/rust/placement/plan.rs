//! The `placement` of a plan.

use serde_json::json;

use super::build::*;
use crate::support::example;

#[test]
fn it_shows_which_pools_take_which_pods_and_what_stays_idle() {
    let (launcher, worker) =
        (asking("cpu: 2, memory: 8Gi", "{}"), asking("cpu: 30, memory: 300Gi, nvidia.com/gpu: 3", "{}"));
    let general = json!({"cpu": "31850m", "memory": "120Gi"});
    let a100 = json!({"cpu": "95690m", "memory": "1090Gi", "nvidia.com/gpu": "8"});
    assert_eq!(
        placement(&example("clusters/nodes.yaml"), &gang(&[("launcher", 1, &launcher), ("worker", 3, &worker)])),
        json!({"fits": true, "placed": 4, "unplaced": [], "nodesMayBeAdded": false, "pools": [
            {"name": "general", "machineType": "m6i.8xlarge", "nodes": 1, "pods": {"launcher": 1},
             "idle": {"cpu": "29850m", "memory": "112Gi"},
             "layouts": [{"nodes": 1, "room": general, "pods": [{"group": 0, "pods": 1}]}]},
            {"name": "gpu-a100", "machineType": "p4d.24xlarge", "nodes": 2, "pods": {"worker": 3},
             "idle": {"cpu": "101380m", "memory": "1280Gi", "nvidia.com/gpu": "7"},
             "layouts": [{"nodes": 1, "room": a100, "pods": [{"group": 1, "pods": 2}]},
                         {"nodes": 1, "room": a100, "pods": [{"group": 1, "pods": 1}]}]}]})
    );
}

#[test]
fn pods_that_are_left_over_come_with_their_reason() {
    let (small, large) = (asking("cpu: 5", "{}"), asking("cpu: 9", "{}"));
    let plan = placement(&nodes("n", 2, "{}"), &gang(&[("a", 1, &small), ("b", 2, &small), ("c", 1, &large)]));
    assert_eq!((&plan["fits"], &plan["pools"][0]["pods"]), (&json!(false), &json!({"a": 1, "b": 1})));
    assert_eq!(
        plan["unplaced"],
        json!([{"group": 1, "role": "b", "pods": 1,
                "reason": "no room is left: `n-0 (+1)`: 2 nodes, each with room for 1 by cpu"},
               {"group": 2, "role": "c", "pods": 1, "reason": "`n-0 (+1)`: needs 9 CPUs, 8 are allocatable"}])
    );
}

#[test]
fn of_several_machine_types_it_takes_the_least_hardware() {
    let cluster = facts("pools: [{name: a, machineType: [g5.48xlarge, g5.xlarge, g5.12xlarge]}]");
    let machine =
        |gpus| placement(&cluster, &asking(&format!("nvidia.com/gpu: {gpus}"), "{}"))["pools"][0]["machineType"].take();
    assert_eq!([machine(1), machine(2), machine(5)], ["g5.xlarge", "g5.12xlarge", "g5.48xlarge"]);
}

#[test]
fn it_is_absent_when_no_nodes_are_known() {
    assert!(crate::support::plan(&on_type("m5.xlarge", "")).get("placement").is_none());
}
