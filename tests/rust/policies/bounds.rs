use super::{admission_policy, config, validating};
use crate::support::{POD, Site, patch};

fn nested_all(depth: usize) -> String {
    (0..depth).fold("true".to_owned(), |inner, level| format!("[0,1,2,3,4,5,6,7,8,9].all(x{level}, {inner})"))
}

fn refusal(expression: &str) -> String {
    Site::config(&config(expression)).engine().err().expect("it is refused").to_string()
}

#[test]
fn work_and_memory_are_stopped_at_the_budget() {
    let doubled = |seed: &str| format!("size([{seed}]{}[0]) > 0", ".map(x, x + x)".repeat(60));
    let shared = format!("[[1]]{}.all(x, x == x)", ".map(x, [x, x])".repeat(60));
    for expression in [
        nested_all(10),
        doubled("'ab'"),
        doubled("[1]"),
        shared,
        "size(lists.range(9223372036854775807)) > 0".to_owned(),
        "size(lists.range(100000).distinct()) > 0".to_owned(),
        format!("size('aaaaaaaaaa'{}) > 0", ".replace('a', 'aaaaaaaaaa')".repeat(12)),
        format!("{} || true", nested_all(10)),
    ] {
        Site::config(&config(&expression)).check(POD).gives(&["error policy/p"]).says("stopped after 1000000 steps");
    }
    Site::config(&config(&nested_all(4))).check(POD).is_clean();
}

#[test]
fn the_failure_policy_decides_what_a_stopped_expression_means() {
    let ignoring = patch(&config(&nested_all(10)), "policies: {0: {failurePolicy: Ignore}}");
    Site::config(&ignoring).check(POD).gives(&["info policy/p"]);
    Site::cluster(&validating(&nested_all(10))).check(POD).gives(&["error policy/p"]);
}

#[test]
fn length_and_depth_have_limits() {
    assert!(refusal(&format!("'{}' == ''", "a".repeat(100_000))).contains("longer than 100000 bytes"));
    for deep in [
        format!("{}true{}", "(".repeat(5000), ")".repeat(5000)),
        format!("{}true", "!".repeat(5000)),
        format!("0{} > 0", " + 1".repeat(5000)),
        format!("has(object{})", ".a".repeat(5000)),
        format!("{}true", "false ? true : ".repeat(5000)),
    ] {
        assert!(refusal(&deep).contains("more than 100 levels"), "{deep:.20}");
    }
    Site::config(&config(&format!("true{}", " && true".repeat(5000)))).check(POD).is_clean();
    Site::config(&config(&format!("{}true{}", "(".repeat(99), ")".repeat(99)))).check(POD).is_clean();
}

#[test]
fn a_chain_of_variables_cannot_overflow_the_stack() {
    let link =
        |index: usize| format!("{{name: v{}, expression: 'variables.v{index} && variables.v{index}'}}", index + 1);
    let variables: Vec<_> = (0..1000).map(link).collect();
    let spec = format!(
        "{{variables: [{{name: v0, expression: 'true'}}, {}], validations: [{{expression: variables.v1000}}]}}",
        variables.join(", ")
    );
    Site::cluster(&admission_policy(&spec, "{}")).check(POD).says("stopped");
}
