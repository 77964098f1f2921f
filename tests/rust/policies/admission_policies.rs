//! What differs offline. `tests/node/policies.test.ts` compares the rest with a real API server.

use super::{admission_policy, validating};
use crate::support::{POD, Site, example, patch, pod};

const NEVER: &str = "validations: [{expression: 'false', message: Never}]";

fn in_namespace(namespace: &str) -> String {
    patch(POD, &format!("metadata: {{namespace: {namespace}}}"))
}

#[test]
fn the_action_decides_the_severity() {
    for (actions, severity) in [("Deny, Audit", "error"), ("Warn", "warning"), ("Audit", "info")] {
        let cluster = admission_policy(NEVER, &format!("validationActions: [{actions}]"));
        Site::cluster(&cluster).check(POD).gives(&[&format!("{severity} policy/p")]).says("Never");
    }
    Site::cluster(&admission_policy(NEVER, "policyName: other")).check(POD).is_clean();
}

#[test]
fn what_only_the_server_knows_is_an_info() {
    let authorized = "authorizer.group('').resource('pods').check('delete').allowed()";
    for expression in
        [authorized, "'a' in request.userInfo.groups", "object.metadata.uid != ''", "object.spec.priority < 9"]
    {
        Site::cluster(&validating(expression)).check(POD).gives(&["info policy/p"]).says("Not checked");
    }
    let conditional = |validations: &str| {
        admission_policy(
            &format!("{{{validations}, matchConditions: [{{name: a, expression: \"{authorized}\"}}]}}"),
            "{}",
        )
    };
    Site::cluster(&conditional(NEVER)).check(POD).gives(&["info policy/p"]).says("`authorizer`");
    Site::cluster(&conditional("validations: [{expression: 'true'}]")).check(POD).is_clean();
}

#[test]
fn a_namespace_that_was_not_given_leaves_a_doubt() {
    let selecting = |labels: &str| {
        let policy =
            admission_policy(NEVER, &format!("matchResources: {{namespaceSelector: {{matchLabels: {{{labels}}}}}}}"));
        policy + "\n---\n{apiVersion: v1, kind: Namespace, metadata: {name: ml, labels: {tier: prod}}}"
    };
    let by_tier = selecting("tier: prod");
    Site::cluster(&by_tier).check(in_namespace("ml")).gives(&["error policy/p"]);
    Site::cluster(&by_tier).check(in_namespace("web")).gives(&["warning policy/p"]).says("if its namespace");
    Site::cluster(&by_tier).check(POD).gives(&["warning policy/p"]);
    let by_name = selecting("kubernetes.io/metadata.name: web");
    Site::cluster(&by_name).check(in_namespace("web")).gives(&["error policy/p"]);
    Site::cluster(&by_name).check(in_namespace("data")).is_clean();
}

#[test]
fn only_a_complete_list_proves_that_parameters_are_missing() {
    let cluster = |action: &str, rest: &str| {
        let policy = "{paramKind: {apiVersion: v1, kind: ConfigMap}, validations: [{expression: 'has(params.data)'}]}";
        admission_policy(policy, &format!("paramRef: {{name: limits, parameterNotFoundAction: {action}}}")) + rest
    };
    let complete = "\n---\n{apiVersion: willrun/v1, kind: ClusterFacts, lists: {complete: [ConfigMap]}}";
    let job = in_namespace("ml");
    Site::cluster(&cluster("Allow", "")).check(&job).gives(&["info policy/p"]).says("ConfigMap `limits`");
    Site::cluster(&cluster("Deny", complete)).check(&job).gives(&["error policy/p"]).says("lacks");
    Site::cluster(&cluster("Allow", complete)).check(&job).is_clean();
}

#[test]
fn a_policy_on_pods_warns_of_a_job_whose_pods_it_would_refuse() {
    let spec = "{matchConstraints: {resourceRules: {0: {resources: [pods]}}},
        validations: [{expression: \"object.spec.containers.all(c, !c.image.startsWith('pytorch/'))\"}]}";
    Site::cluster(&admission_policy(spec, "{}")).check(example("jobs/pytorchjob.yaml")).says("would be refused").gives(
        &[
            "warning policy/p spec.pytorchReplicaSpecs.Master.template.spec.containers[0].image",
            "warning policy/p spec.pytorchReplicaSpecs.Worker.template.spec.containers[0].image",
        ],
    );
}

#[test]
fn a_field_that_the_cluster_may_fill_in_is_only_a_warning() {
    for (field, severity) in [("minAvailable", "warning"), ("noSuchField", "error")] {
        let cluster = validating(&format!("has(object.spec.containers) || has(object.spec.{field})"));
        let found = format!("{severity} policy/p spec.{field}");
        Site::cluster(&cluster).check(example("jobs/volcanojob.yaml")).gives(&[&found]);
    }
    let ingress = "{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: a}, spec: {}}";
    let checked = Site::cluster(&validating("has(object.spec.ingressClassName)")).check(ingress);
    checked.gives(&["warning policy/p spec.ingressClassName"]);
    assert_eq!(checked.report.summary.skipped, 1);
}

#[test]
fn a_finding_underlines_the_users_own_line() {
    let cluster = validating("!has(object.spec.volumes) || object.spec.volumes.all(v, !has(v.hostPath))");
    Site::cluster(&cluster).check(POD).is_clean();
    let job = pod("volumes: [{name: a}, {name: b, hostPath: {path: /data}}]");
    Site::cluster(&cluster).check(job).gives(&["error policy/p spec.volumes[1].hostPath"]);
}

#[test]
fn a_snapshot_does_not_tell_a_namespaces_annotations() {
    let cluster = validating("has(namespaceObject.metadata.annotations)")
        + "\n---\n{apiVersion: v1, kind: Namespace, metadata: {name: ml}}";
    Site::cluster(&cluster).check(in_namespace("ml")).gives(&["error policy/p"]);
    let snapshot = cluster + "\n---\n{apiVersion: willrun/v1, kind: ClusterFacts, snapshot: true}";
    Site::cluster(&snapshot).check(in_namespace("ml")).gives(&["info policy/p"]);
}

#[test]
fn a_policy_that_no_cluster_would_hold_stops_the_run() {
    let refusal = Site::cluster(&validating("objekt.kind == 'Pod'")).engine().err().unwrap().to_string();
    assert!(refusal.starts_with("cluster.yaml:") && refusal.contains("did you mean `object`?"), "{refusal}");
}

#[test]
fn the_config_can_set_its_level() {
    let config = Some("rules: {policy/p: off}");
    Site { config, ..Site::cluster(&validating("false")) }.check(POD).is_clean();
}
