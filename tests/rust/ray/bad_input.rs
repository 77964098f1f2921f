//! Any part of a Ray object may be missing, null or of the wrong type.

use serde_json::{Value, json};
use willrun::Diagnostic;

use super::{ALL_GATES, check, manifest};
use crate::support::{Site, plan, yaml};

/// Uses most fields that a rule reads, and is valid.
fn rich_job() -> Value {
    let spec = r#"shutdownAfterJobFinishes: false, backoffLimit: 1, metadata: {a: b}, submissionMode: K8sJobMode,
        deletionStrategy: {deletionRules: [{policy: DeleteCluster, condition: {jobStatus: FAILED, ttlSeconds: 5}},
                                           {policy: DeleteSelf, condition: {jobStatus: FAILED, ttlSeconds: 9}}]},
        rayClusterSpec: {enableInTreeAutoscaling: true, autoscalerOptions: {version: v2, idleTimeoutSeconds: 9},
            authOptions: {mode: token}, tlsOptions: {enabled: true}, networkPolicy: {workerGroups: [{groupName: gpu}]},
            gcsFaultToleranceOptions: {backend: rocksdb, storage: {size: 1Gi}},
            historyServerOptions: {collectorOptions: {image: a, env: [{name: STORAGE_BACKEND, value: local}]}},
            headGroupSpec: {resources: {CPU: '0'}, labels: {a: b}, template: {spec: {containers: {0: {
                ports: [{name: dashboard, containerPort: 8265}]}}}}},
            workerGroupSpecs: {0: {minReplicas: 1, maxReplicas: 3, numOfHosts: 2, priority: 1, idleTimeoutSeconds: 5,
                rayStartParams: {resources: '''{"a": 1}''', object-store-memory: '100000000'}}}}"#;
    yaml(&manifest("rayjob", spec))
}

fn findings(text: &str) -> Vec<Diagnostic> {
    Site::config(ALL_GATES).check(text).report.diagnostics
}

fn pointers(value: &Value, at: &str, into: &mut Vec<String>) {
    into.push(at.to_owned());
    match value {
        Value::Object(map) => {
            map.iter().for_each(|(key, child)| pointers(child, &format!("{at}/{}", key.replace('/', "~1")), into))
        }
        Value::Array(list) => {
            list.iter().enumerate().for_each(|(index, child)| pointers(child, &format!("{at}/{index}"), into))
        }
        _ => {}
    }
}

/// The rich job with each part of its `spec` in turn replaced.
fn variants(replace: impl Fn(&Value) -> Value) -> Vec<(String, String)> {
    let (job, mut all) = (rich_job(), Vec::new());
    pointers(&job["spec"], "/spec", &mut all);
    let variant = |pointer: String| {
        let mut changed = job.clone();
        let part = changed.pointer_mut(&pointer).unwrap();
        *part = replace(part);
        (pointer, changed.to_string())
    };
    all.into_iter().map(variant).collect()
}

#[test]
fn a_part_of_the_wrong_type_gives_one_finding_from_the_schema() {
    check(&rich_job().to_string()).is_clean();
    let mut cascades = Vec::new();
    for (pointer, text) in variants(|part| if part.is_boolean() { json!("true") } else { json!(true) }) {
        let rules: Vec<_> = findings(&text).into_iter().map(|finding| finding.rule).collect();
        if !matches!(&rules[..], [only] if only.starts_with("schema/")) {
            cascades.push(format!("{pointer}: {rules:?}"));
        }
    }
    assert!(cascades.is_empty(), "\n{}", cascades.join("\n"));
}

#[test]
fn null_empty_and_extreme_parts_still_give_a_plan_and_few_findings() {
    for odd in [json!(null), json!({}), json!([]), json!(""), json!(i32::MAX), json!(i64::MIN)] {
        for (pointer, text) in variants(|_| odd.clone()) {
            assert_eq!(plan(&text)["kind"], "RayJob", "{pointer}: {odd}");
            let found = findings(&text);
            // An empty container lacks three things: its name, its image and its CPU.
            assert!(found.len() <= 3, "{pointer}: {odd}: {found:#?}");
        }
    }
}

#[test]
fn an_object_with_no_spec_is_refused() {
    for kind in ["RayCluster", "RayJob", "RayService"] {
        check(&format!("{{apiVersion: ray.io/v1, kind: {kind}, metadata: {{name: a}}}}"))
            .gives(&["error ray/missing-cluster spec"]);
    }
}
