use super::*;
use crate::support::{example, yaml};

const KINDS: &str = "
controllers: ['system:serviceaccount:ops:trainer']
kinds: [{apiVersion: example.com/v1, kind: Trainer, groups: [{template: spec.template}]}]";

fn owned(api_version: &str, kind: &str) -> Value {
    let owner = json!({"apiVersion": api_version, "kind": kind, "name": "a", "uid": "1", "controller": true});
    with(job(9), "/metadata/ownerReferences", json!([owner]))
}

#[test]
fn a_fault_in_a_step_or_an_inner_object_denies_the_outer_one() {
    for (kind, valid) in [
        ("workflow", "value: \"1\""),
        ("clusterworkflowtemplate", "gpu: 1"),
        ("experiment", "gpu: 1"),
        ("appwrapper", "gpu: 1"),
    ] {
        let text = example(&format!("jobs/{kind}.yaml"));
        assert_eq!(create(yaml(&text))["allowed"], true, "{kind}");
        let response = create(yaml(&text.replace(valid, &valid.replace('1', "9"))));
        assert!(denial(&response).contains("accelerator/exceeds-node"), "{response}");
    }
}

#[test]
fn what_their_operators_make_is_not_judged_again() {
    for (account, api_version, kind) in [
        ("argo:argo", "argoproj.io/v1alpha1", "Workflow"),
        ("appwrapper-system:appwrapper-controller-manager", "workload.codeflare.dev/v1beta2", "AppWrapper"),
        ("ops:trainer", "example.com/v1", "Trainer"),
    ] {
        let request = by(&format!("system:serviceaccount:{account}"), creation(owned(api_version, kind)));
        assert_eq!(Webhook::with(KINDS).respond(request), plain_pass(), "{kind}");
    }
}

#[test]
fn a_declared_kind_is_judged_and_an_unknown_one_only_warned_of() {
    let trainer = |gpus| with(with(job(gpus), "/apiVersion", json!("example.com/v1")), "/kind", json!("Trainer"));
    assert!(denial(&Webhook::with(KINDS).respond(creation(trainer(9)))).contains("accelerator/exceeds-node"));
    assert_eq!(warnings_of_allowed(&create(trainer(9))).len(), 1);

    let private = creation(with(trainer(1), "/metadata/namespace", json!("private")));
    assert!(denial(&Webhook::with(KINDS).respond(private)).contains("owner/"));
}
