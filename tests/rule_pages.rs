//! Runs the examples on every rule's page.

mod support;

use std::collections::BTreeSet;

use support::{Site, container, example, pod, with_spec};
use willrun::rules::{self, Example, ExampleKind};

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

#[test]
fn a_failing_example_gives_only_its_rule_and_a_passing_one_nothing() {
    let mut wrong = Vec::new();
    for rule in rules::all() {
        let (examples, mut site) = (rule.examples(), Site::default());
        for example in &examples {
            let expected = match example.kind {
                ExampleKind::Cluster => {
                    site.cluster = Some(&example.text);
                    continue;
                }
                ExampleKind::Config => {
                    site.config = Some(&example.text);
                    continue;
                }
                ExampleKind::Fails => 1,
                ExampleKind::Passes => 0,
            };
            let found = site.check(whole_manifest(example)).report.diagnostics;
            // A policy reports under its own name.
            let is_its = |id: &str| id == rule.id || (rule.family() == "policy" && id.starts_with("policy/"));
            if found.len() != expected || !found.iter().all(|finding| is_its(&finding.rule)) {
                let found: Vec<_> = found.iter().map(|finding| (&finding.rule, &finding.message)).collect();
                wrong.push(format!("{} {:?}: {found:?}", rule.id, example.kind));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn every_rule_has_a_summary_and_both_kinds_of_example() {
    for rule in rules::all() {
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
