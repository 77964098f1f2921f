//! CEL, and its three sources: the config, the cluster's admission policies, and CRDs.

mod admission_policies;
mod bounds;
mod crd_rules;
mod examples;
mod language;
mod site_policies;
mod updates;

use serde_json::json;

/// A config with one policy, `policy/p`.
fn config(expression: &str) -> String {
    json!({"policies": [{"name": "p", "expression": expression}]}).to_string()
}

/// A ValidatingAdmissionPolicy `p` on every resource and a binding that denies, with these fields over their `spec`.
fn admission_policy(policy: &str, binding: &str) -> String {
    let object = |kind: &str, spec: &str, fields: &str| {
        let head = format!("apiVersion: admissionregistration.k8s.io/v1, kind: {kind}, metadata: {{name: p}}");
        crate::support::with_spec(&format!("{{{head}, spec: {spec}}}"), fields)
    };
    let all = "{apiGroups: ['*'], apiVersions: ['*'], operations: ['*'], resources: ['*']}";
    [
        object("ValidatingAdmissionPolicy", &format!("{{matchConstraints: {{resourceRules: [{all}]}}}}"), policy),
        object("ValidatingAdmissionPolicyBinding", "{policyName: p, validationActions: [Deny]}", binding),
    ]
    .join("\n---\n")
}

fn validating(expression: &str) -> String {
    admission_policy(&json!({"validations": [{"expression": expression}]}).to_string(), "{}")
}
