//! KubeRay's kinds: their pods, the autoscaler's config, and every `ray/` rule.

mod autoscaler;
mod bad_input;
mod cluster;
mod job;
mod pods;
mod releases;
mod service;
mod start;
mod tpu;

use crate::support::{Checked, Site, example, with_spec};

const ALL_GATES: &str =
    "featureGates: {kuberay: {RayCronJob: true, RayClusterNetworkPolicy: true, RayClusterMTLS: true,
    RayClusterHistoryServer: true, GCSFaultToleranceEmbeddedStorage: true}}";

/// A valid example with these fields laid over its `spec`. The cluster and the service autoscale; the jobs do not.
fn manifest(kind: &str, spec: &str) -> String {
    with_spec(&example(&format!("jobs/{kind}.yaml")), &format!("{{{spec}}}"))
}

/// Checks with every feature gate on.
fn check(manifest: &str) -> Checked {
    Site::config(ALL_GATES).check(manifest)
}

/// Each case is fields for the `spec`, and all its findings as `severity rule end-of-path`, between semicolons.
#[track_caller]
fn expect<S: AsRef<str>>(kind: &str, cases: &[(S, &str)]) {
    let wrong =
        cases.iter().filter_map(|(spec, expected)| mismatch(&manifest(kind, spec.as_ref()), expected, spec.as_ref()));
    let wrong: Vec<_> = wrong.collect();
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

fn mismatch(manifest: &str, expected: &str, title: &str) -> Option<String> {
    let found = check(manifest).report.diagnostics;
    let wanted: Vec<_> = expected.split_terminator("; ").map(|line| line.rsplit_once(' ').unwrap()).collect();
    let agrees = found.len() == wanted.len()
        && found.iter().zip(wanted).all(|(finding, (what, end))| {
            what == format!("{} {}", finding.severity.name(), finding.rule) && finding.path.ends_with(end)
        });
    let lines = found.iter().map(|d| format!("\n    {} {} {}: {}", d.severity.name(), d.rule, d.path, d.message));
    (!agrees).then(|| format!("{title}\n  wanted `{expected}`, found:{}", lines.collect::<String>()))
}

fn head(fields: &str) -> String {
    format!("headGroupSpec: {{{fields}}}")
}

fn worker(fields: &str) -> String {
    format!("workerGroupSpecs: {{0: {{{fields}}}}}")
}

/// Fields for a group, which change its pod's `spec`.
fn pod(fields: &str) -> String {
    format!("template: {{spec: {{{fields}}}}}")
}

/// Fields for a group, which change its Ray container.
fn ray(fields: &str) -> String {
    pod(&format!("containers: {{0: {{{fields}}}}}"))
}

fn head_env(name: &str, value: &str) -> String {
    head(&ray(&format!("env: [{{name: {name}, value: '{value}'}}]")))
}

fn both(first: impl AsRef<str>, second: impl AsRef<str>) -> String {
    format!("{}, {}", first.as_ref(), second.as_ref())
}

/// The fields, for a RayCluster whose autoscaler is off.
fn fixed(fields: impl AsRef<str>) -> String {
    both("enableInTreeAutoscaling: false", fields)
}
