//! Runs the examples on every rule's page.

use std::collections::BTreeSet;

use crate::support::{Site, container, example, pod, with_spec};
use willrun::rules::{self, Example, ExampleKind, Rule};

/// What trips these is megabytes long (see `limits.rs`), or is not a file (see `ownership.rs`).
const WITHOUT_EXAMPLES: [&str; 4] = ["yaml/too-large", "yaml/too-deep", "yaml/alias-expansion", "owner/not-owner"];

fn whole_manifest(Example { part_of, text, .. }: &Example) -> String {
    match *part_of {
        None => text.clone(),
        Some("container") => container(text),
        Some("pod") => pod(text),
        Some(kind) => with_spec(&example(&format!("jobs/{}.yaml", kind.to_lowercase())), text),
    }
}

/// A `fails` or `passes` example, with the cluster and config that stand before it on the page.
pub struct Case {
    pub fails: bool,
    pub manifest: String,
    pub cluster: Option<String>,
    pub config: Option<String>,
}

pub fn cases(rule: &Rule) -> Vec<Case> {
    let (mut cases, mut cluster, mut config) = (Vec::new(), None, None);
    for example in rule.examples() {
        match example.kind {
            ExampleKind::Cluster => cluster = Some(example.text),
            ExampleKind::Config => config = Some(example.text),
            ExampleKind::Fails | ExampleKind::Passes => cases.push(Case {
                fails: example.kind == ExampleKind::Fails,
                manifest: whole_manifest(&example),
                cluster: cluster.clone(),
                config: config.clone(),
            }),
        }
    }
    cases
}

#[test]
fn a_failing_example_gives_only_its_rule_and_a_passing_one_nothing() {
    let mut wrong = Vec::new();
    for rule in rules::all() {
        for case in cases(rule) {
            let site = Site { cluster: case.cluster.as_deref(), config: case.config.as_deref(), version: None };
            let found = site.check(&case.manifest).report.diagnostics;
            let is_its = |id: &str| rules::behind(id).any(|behind| behind.id == rule.id);
            if found.len() != usize::from(case.fails) || !found.iter().all(|finding| is_its(&finding.rule)) {
                let found: Vec<_> = found.iter().map(|finding| (&finding.rule, &finding.message)).collect();
                wrong.push(format!("{} (fails: {}): {found:?}", rule.id, case.fails));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn every_rule_has_a_summary_and_both_kinds_of_example() {
    for rule in rules::all() {
        assert!(!rule.explanation().contains("TODO"), "{}: its page is not filled in", rule.id);
        assert!(rule.summary().ends_with('.'), "{}: the first line must be a whole sentence", rule.id);
        let has = |kind| rule.examples().iter().any(|example| example.kind == kind);
        assert!(
            WITHOUT_EXAMPLES.contains(&rule.id) || has(ExampleKind::Fails) && has(ExampleKind::Passes),
            "{}",
            rule.id
        );
    }
}

#[test]
fn ids_are_unique() {
    let mut ids = BTreeSet::new();
    rules::all().for_each(|rule| assert!(ids.insert(rule.id), "{} stands twice", rule.id));
}
