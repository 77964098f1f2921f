//! `tests/node/policies.test.ts` compares verdicts on `sweeps.yaml` with a real API server.

use crate::support::{Checked, Site, example, patch, with_spec};

const SWEEPS: &str = include_str!("sweeps.yaml");

fn sweep(spec: &str) -> Checked {
    Site::cluster(SWEEPS)
        .check(format!("{{apiVersion: example.com/v1, kind: Sweep, metadata: {{name: a}}, spec: {{{spec}}}}}"))
}

#[test]
fn a_rule_sees_defaults_and_points_at_what_it_read() {
    sweep("parallel: 10").is_clean();
    sweep("parallel: 11").gives(&["error schema/validation-rule spec.parallel"]).says("11 at once, of 10 trials");
    sweep("stages: [{name: a}, {name: b, weight: 2}]").gives(&["error schema/validation-rule spec.stages[1].weight"]);
}

#[test]
fn a_rule_may_name_its_field() {
    sweep("algorithm: bayes").gives(&["error schema/validation-rule spec.metric"]).says("Bayes needs a metric");
}

#[test]
fn a_value_of_the_wrong_type_is_reported_once() {
    sweep("parallel: many").gives(&["error schema/wrong-type spec.parallel"]);
}

#[test]
fn a_rule_on_the_whole_spec_hides_no_other_finding() {
    sweep("parallel: 11, other: 1")
        .gives(&["error schema/validation-rule spec.parallel", "error schema/unknown-field spec.other"]);
}

#[test]
fn a_rule_past_our_library_is_an_info() {
    let cluster = SWEEPS.replace("self.parallel <= self.trials", "futureFunction(self)");
    let job = "{apiVersion: example.com/v1, kind: Sweep, metadata: {name: a}, spec: {}}";
    Site::cluster(&cluster).check(job).gives(&["info schema/validation-rule spec"]).says("futureFunction");
}

#[test]
fn our_own_rule_replaces_the_operators() {
    let spec = "{type: object, x-kubernetes-preserve-unknown-fields: true, x-kubernetes-validations: [{rule: \"!has(self.managedBy)\"}]}";
    let crd = format!(
        "{{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {{name: rayclusters.ray.io}},
          spec: {{group: ray.io, names: {{kind: RayCluster}}, versions: [{{name: v1, schema: {{openAPIV3Schema: {{properties: {{spec: {spec}}}}}}}}}]}}}}"
    );
    let job = with_spec(&example("jobs/raycluster.yaml"), "managedBy: example.com/other");
    Site::cluster(&crd).check(&job).gives(&["error ray/managed-by spec.managedBy"]);
    let job = patch(&job, "spec: {managedBy: ray.io/kuberay-operator}");
    Site::cluster(&crd).check(job).gives(&["error schema/validation-rule spec.managedBy"]);
}
