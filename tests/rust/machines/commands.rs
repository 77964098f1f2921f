#![cfg(feature = "cli")]

use std::process::Command;

use crate::support::{project_path, yaml};

/// The exit status, the output and the error output.
fn willrun(arguments: &str) -> (i32, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_willrun"));
    let output = command.args(arguments.split(' ')).current_dir(project_path("examples")).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

#[test]
fn machines_prints_one_type_a_table_or_json() {
    assert!(willrun("machines m5.xlarge").1.contains("likely 14162Mi"));
    let (status, table, _) = willrun("machines --provider aws --accelerator h100");
    assert_eq!((status, table.lines().count()), (0, 3), "{table}");
    assert_eq!(
        yaml(&willrun("machines inf2.24xlarge --format json").1)["machines"][0]["devices"]["aws.amazon.com/neuroncore"],
        12
    );
}

#[test]
fn machines_refuses_an_unknown_name_in_one_line() {
    let complaint = "willrun: there is no machine type `g5.xlrage`; did you mean `g5.xlarge`?\n";
    assert_eq!(willrun("machines g5.xlrage"), (2, String::new(), complaint.to_owned()));
}

#[test]
fn cluster_prints_only_the_config_to_its_output() {
    let (status, config, notes) = willrun("cluster --image pytorch/pytorch --pr --commit 1a2b3c4d");
    assert_eq!(status, 0);
    assert!(yaml(&config)["metadata"]["name"].as_str().unwrap().starts_with("dlc-pt-cluster-1a2b3c4-"));
    assert!(notes.contains("p3.16xlarge") && !config.contains("note"));
    assert_eq!(yaml(&willrun("cluster jobs/appdef.json").1)["managedNodeGroups"][0]["instanceType"], "g5.12xlarge");
}

#[test]
fn cluster_tells_unsuited_input_from_a_wrong_run() {
    for (arguments, expected) in [
        ("cluster --image pytorch/pytorch --image tensorflow/tensorflow", 1),
        ("cluster faults/torchx-inf2-memory.json", 1),
        ("cluster", 2),
        ("cluster missing.yaml", 2),
        ("cluster clusters/eksctl.yaml", 2),
        ("cluster --image pytorch/pytorch --region mars", 2),
    ] {
        let (status, config, complaint) = willrun(arguments);
        assert_eq!((status, &*config), (expected, ""), "{arguments}: {complaint}");
    }
}
