//! The same fault is refused at once, or only in the pods, by the kind that holds it.

use super::{spec_of, table};
use crate::support::{POD, Site, check, container, patch};

const FRACTION: &str = "{resources: {limits: {nvidia.com/gpu: 500m}}}";

fn in_template(fields: &str) -> String {
    format!("template: {{spec: {{containers: {{0: {fields}}}}}}}")
}

#[test]
fn a_message_says_what_is_refused() {
    check(container(FRACTION)).says("so the API server refuses the Pod");
    check(spec_of("job")(&in_template(FRACTION))).says("so the API server refuses the Job");
    let worker = format!("pytorchReplicaSpecs: {{Worker: {{{}}}}}", in_template(FRACTION));
    check(spec_of("pytorchjob")(&worker)).says("refuses the pods of this PyTorchJob");
}

#[test]
fn some_faults_pass_in_a_template_and_stop_every_pod() {
    let ports = "{ports: [{containerPort: 80}, {containerPort: 80}]}";
    for spec in [
        in_template("{image: 'train:1 '}"),
        "template: {spec: {resources: {limits: {cpu: 4}}, initContainers: [{name: a, image: a, resources: {requests: {cpu: 5}}}]}}".to_owned(),
        format!("template: {{spec: {{hostNetwork: true, containers: {{0: {ports}}}}}}}"),
    ] {
        check(spec_of("job")(&spec)).says("the Job is stored, but the API server refuses its pods");
    }
}

#[test]
fn a_pods_app_armor_profile_clashes_with_an_annotation_only_in_a_template() {
    let fields = "{metadata: {annotations: {container.apparmor.security.beta.kubernetes.io/NAME: runtime/default}},
        spec: {securityContext: {appArmorProfile: {type: Unconfined}}}}";
    let template = format!("template: {}", fields.replace("NAME", "embed"));
    table(spec_of("job"), &[(&template, "error invalid-security-context /embed]")]);
    let as_pod = |fields: &str| patch(POD, fields);
    table(as_pod, &[(&fields.replace("NAME", "main"), "warning deprecated /main]")]);
}

#[test]
fn an_older_server_stores_a_stateful_set_without_looking_at_its_pods() {
    let manifest = spec_of("statefulset")(&in_template("{name: Index}"));
    Site::version("1.33").check(&manifest).says("the StatefulSet is stored, but");
    Site::version("1.34").check(&manifest).says("refuses the StatefulSet");
}
