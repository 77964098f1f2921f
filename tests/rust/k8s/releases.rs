//! What differs between releases and feature gates.

use super::spec_of;
use crate::support::{Site, container, pod};

#[test]
fn a_refusal_that_a_gate_lifts_is_a_warning_until_the_site_says() {
    let manifest = container("env: [{name: 1ST}]");
    let with_gate = |state: &str| {
        let config = format!("featureGates: {{kubernetes: {{RelaxedEnvironmentVariableValidation: {state}}}}}");
        Site { config: Some(&config), ..Site::version("1.31") }.check(&manifest)
    };
    Site::version("1.31").check(&manifest).gives(&["warning k8s/invalid-env spec.containers[0].env[0].name"]);
    with_gate("false").gives(&["error k8s/invalid-env spec.containers[0].env[0].name"]);
    with_gate("true").is_clean();
    Site::version("1.32").check(&manifest).is_clean();
}

#[test]
fn a_containers_restart_policy_is_refused_then_dropped_then_checked() {
    let (valid, path) = (container("restartPolicy: Never"), "spec.containers[0].restartPolicy");
    Site::version("1.33").check(&valid).gives(&[&format!("error k8s/restart-policy {path}")]);
    Site::version("1.34").check(&valid).gives(&[&format!("warning k8s/dropped-field {path}")]);
    Site::version("1.35").check(&valid).is_clean();
    Site::version("1.35")
        .check(container("restartPolicy: never"))
        .gives(&[&format!("error k8s/restart-policy {path}")]);
}

#[test]
fn a_dropped_field_is_checked_only_once_it_is_kept() {
    let manifest = pod("resourceClaims: [{name: gpu}]");
    Site::version("1.33").check(&manifest).gives(&["warning k8s/dropped-field spec.resourceClaims"]);
    Site::version("1.34").check(&manifest).gives(&["error k8s/invalid-resource-claim spec.resourceClaims[0]"]);
}

#[test]
fn an_old_server_checks_a_stateful_sets_labels_and_a_cron_jobs_manager_at_once() {
    let old = Site::version("1.31");
    old.check(spec_of("statefulset")("template: {metadata: {labels: {a: a b}}}")).says("refuses the StatefulSet");
    old.check(spec_of("cronjob")("jobTemplate: {spec: {managedBy: queue}}")).gives(&[
        "warning k8s/dropped-field spec.jobTemplate.spec.managedBy",
        "error k8s/invalid-job spec.jobTemplate.spec.managedBy",
    ]);
}
