//! `# willrun: ignore RULE`

use crate::support::{Site, check};

const JOB: &str = "\
apiVersion: v1
kind: Pod
metadata:
  name: train
  labels:
    team: a b
    tier: c d
spec:
  containers:
  - name: main
    image: train
";
const TEAM: &str = "error label/syntax metadata.labels.team";
const TIER: &str = "error label/syntax metadata.labels.tier";
const CPU: &str = "warning cpu/undetectable spec.containers[0].resources";
const UNUSED: &str = "warning yaml/unused-ignore";

fn beside(line: &str, rules: &str) -> String {
    JOB.replacen(line, &format!("{line}  # willrun: ignore {rules}"), 1)
}

fn above(line: &str, rules: &str) -> String {
    JOB.replacen(line, &format!("# willrun: ignore {rules}\n# a note\n\n{line}"), 1)
}

#[test]
fn it_covers_its_own_line_or_the_next() {
    check(beside("team: a b", "label/syntax")).gives(&[TIER, CPU]);
    check(above("    tier", "label/*")).gives(&[TEAM, CPU]);
    check(beside("team: a b", "label/syntax").replace('\n', "\r\n")).gives(&[TIER, CPU]);
}

#[test]
fn it_covers_what_is_nested_under_that_line() {
    check(beside("labels:", "label/syntax: legacy names")).gives(&[CPU]);
    check(beside("containers:", "cpu/undetectable")).gives(&[TEAM, TIER]);
}

#[test]
fn above_the_first_line_it_covers_that_document_only() {
    check(format!("{}---\n{JOB}", above("apiVersion", "label/syntax, cpu/* because"))).gives(&[TEAM, TIER, CPU]);
    check(format!("{JOB}--- # willrun: ignore label/syntax\n{JOB}")).gives(&[TEAM, TIER, CPU, CPU]);
}

#[test]
fn one_that_hides_nothing_is_reported() {
    check(beside("name: train", "label/syntax")).gives(&[UNUSED, TEAM, TIER, CPU]).underlines("label/syntax");
    check(beside("name: train", "label/sintax")).says("Write `label/syntax`");
    check(beside("name: train", "")).says("names no rule");
    check(format!("{JOB}# willrun: ignore label/*\n")).gives(&[TEAM, TIER, CPU, UNUSED]);
}

#[test]
fn one_for_a_rule_that_lacks_its_facts_is_left_alone() {
    let job = above("apiVersion", "volcano/queue, label/*, cpu/*");
    check(&job).is_clean();
    Site::cluster("{apiVersion: v1, kind: Namespace, metadata: {name: ml}}").check(&job).gives(&[UNUSED]);
}

#[test]
fn text_inside_a_value_is_no_comment() {
    let flow = "{apiVersion: v1, kind: Namespace, metadata: {name: a, labels: {team: a b}, annotations: {a: ' # willrun: ignore label/syntax '}}}";
    check(flow).gives(&[TEAM]);
    check(JOB.replace("  labels:", "  annotations:\n    a: |\n      # willrun: ignore label/syntax\n  labels:"))
        .gives(&[TEAM, TIER, CPU]);
}
