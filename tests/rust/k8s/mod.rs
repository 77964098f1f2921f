//! The API server's validation. Unless a test names another release, its verdicts are those of kube-apiserver 1.34.

mod containers;
mod objects;
mod pods;
mod releases;
mod templates;
mod workloads;

use crate::support::{check, example, with_spec};

/// Lays each row's YAML over a valid object. It must give the one finding `severity rule place`, where `place` ends
/// the finding's path and the rule is of family `k8s`; or none, if that is empty. Other families are left out.
#[track_caller]
fn table(manifest: impl Fn(&str) -> String, rows: &[(&str, &str)]) {
    let wrong = rows.iter().filter_map(|&(overlay, expected)| {
        let mut found = check(manifest(overlay)).report.diagnostics;
        found.retain(|finding| ["schema/", "label/", "k8s/"].iter().any(|family| finding.rule.starts_with(family)));
        let is_expected = match (&found[..], &expected.split(' ').collect::<Vec<_>>()[..]) {
            ([], [""]) => true,
            ([one], [severity, rule, place]) => {
                one.severity.name() == *severity && one.rule == format!("k8s/{rule}") && one.path.ends_with(place)
            }
            _ => false,
        };
        let found: Vec<_> = found.iter().map(|each| (each.severity, &each.rule, &each.path, &each.message)).collect();
        (!is_expected).then(|| format!("{overlay:.200}\n  expected: {expected}\n  found: {found:?}"))
    });
    let wrong: Vec<_> = wrong.collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// Lays YAML over the `spec` of the example of a kind.
fn spec_of(kind: &str) -> impl Fn(&str) -> String {
    let valid = example(&format!("jobs/{kind}.yaml"));
    move |spec| with_spec(&valid, spec)
}
