use willrun::{CheckOptions, Severity, Source};

use super::{config, validating};
use crate::support::{POD, Site};

const OBJECT: &str =
    "{apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: default}, data: {a: '1', b: two, c.d: ''}}";

fn verdict(expression: &str) -> String {
    let engine = match Site::cluster(&validating(expression)).engine() {
        Ok(engine) => engine,
        Err(refusal) => return refusal.to_string(),
    };
    let options = CheckOptions { user: Some("admin"), ..CheckOptions::default() };
    match engine.check(&[Source::new("c.yaml", OBJECT)], &options).diagnostics.first() {
        None => "true".to_owned(),
        Some(found) if found.severity == Severity::Info => found.message.clone(),
        Some(found) if found.message.contains("has no value") => "error".to_owned(),
        Some(_) => "false".to_owned(),
    }
}

#[test]
fn each_expression_has_the_value_that_the_api_server_gives_it() {
    let mut wrong = Vec::new();
    for line in include_str!("expressions.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let labelled = line.split_once(": ").filter(|(label, _)| matches!(*label, "false" | "error"));
        let (expected, expression) = labelled.unwrap_or(("true", line));
        let found = verdict(expression);
        if found != expected {
            wrong.push(format!("{line}\n    {found}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// The API server of the tests takes no new policy with these yet.
#[test]
fn the_newest_list_functions_work() {
    for expression in [
        "[1, 2, 3].slice(1, 3) == [2, 3] && [[1], [2, 3]].flatten() == [1, 2, 3] && [1, 2, 1].distinct() == [1, 2]",
        "[1, 2].reverse() == [2, 1] && [2, 3, 1].sort() == [1, 2, 3] && ['bb', 'a'].sortBy(x, size(x)) == ['a', 'bb']",
        "lists.range(3) == [0, 1, 2]",
    ] {
        assert_eq!(verdict(expression), "true");
    }
    assert_eq!(verdict("[1].slice(0, 2) == []"), "error");
}

#[test]
fn what_is_past_our_library_is_said_and_never_guessed() {
    for (expression, cause) in [
        ("'é'.matches('^\\\\p{L}$')", "cannot read this regular expression"),
        ("timestamp(0).getHours('Europe/Oslo') == 1", "time zone"),
        ("url('https://user:word@a.example/').getHost() == ''", "unusual URL"),
        ("'%e'.format([2.5]) == '2.5'", "`format` clause"),
        ("'É'.matches('(?i)é')", "unusual characters"),
        ("google.protobuf.Int32Value{value: 1} == 1", "protocol buffer"),
        ("futureFunction(1)", "no function `futureFunction`"),
    ] {
        let found = verdict(expression);
        assert!(found.starts_with("Not checked") && found.contains(cause), "{found}");
    }
}

#[test]
fn an_unknown_counts_only_where_it_could_change_the_result() {
    let unknown = "'admins' in request.userInfo.groups";
    assert_eq!(verdict(&format!("{unknown} || true")), "true");
    assert_eq!(verdict(&format!("{unknown} && false")), "false");
    assert!(verdict(&format!("1 / 0 == 0 || {unknown}")).starts_with("Not checked"));
}

#[test]
fn a_typo_is_refused_with_its_place_and_a_suggestion() {
    for (expression, expected) in [
        ("workload.gpu <= 64", "3:26: the expression does not compile: there is no field `gpu`; did you mean `gpus`?"),
        ("'worklaod.pods < 4'", "3:18: the expression does not compile: there is no variable `worklaod`; did you mean"),
        ("workload.kind.startswith('R')", "did you mean `startsWith`?"),
        ("workload.groups.all(g, g.replica < 4)", "did you mean `replicas`?"),
        ("workload.groups[0].template.spec.hostNetwrok", "did you mean `hostNetwork`?"),
        ("workload.containers.all(c, has(c.resources.limit))", "did you mean `limits`?"),
        ("workload.pods = 1", "did you mean `==`?"),
        ("workload.pods > 1 and true", "did you mean `&&`?"),
        ("workload.pods >", "it ends where a value should follow"),
        ("has(object.metadata.labels['a'])", "write `'b' in a`"),
        ("workload.groups.all(g.chief)", "takes a variable and an expression"),
        ("workload.kind.matches('(')", "regular expression"),
        ("workload.kind.size(1) == 1", "has 1 argument, but takes 0"),
        (
            "|\n      true &&\n      sise([]) == 0",
            "at `sise([]) == 0`: there is no function `sise`; did you mean `size`?",
        ),
        ("[1, 2]", "put the expression in quotes"),
        ("workload.gpus", "true or false"),
        ("workload.gpus + 1", "true or false"),
    ] {
        let text = format!("policies:\n  - name: p\n    expression: {expression}\n");
        let refusal = Site::config(&text).engine().err().unwrap_or_else(|| panic!("accepted: {text}")).to_string();
        assert!(refusal.contains(expected), "{refusal}");
    }
}

#[test]
fn no_expression_panics() {
    let words = include_str!("expressions.txt").lines().filter(|line| !line.starts_with('#'));
    let words: Vec<_> = words.flat_map(|line| line.split(" && ")).filter(|word| !word.is_empty()).collect();
    let edges =
        ["-1", "0", "9223372036854775807", "-9223372036854775808", "1e308", "'é'", "''", "object", "[]", "null"];
    let (mut random, mut compiled) = (fastrand::Rng::with_seed(7), 0);
    for _ in 0..4000 {
        let mut expression = words[random.usize(..words.len())].trim_start_matches("error: ").to_owned();
        let marks: Vec<_> = expression.match_indices(['(', ')', ',', ' ', '[', ']']).map(|(at, _)| at).collect();
        let Some(&[start, end]) = random.choice(marks.windows(2)) else { continue };
        expression.replace_range(start + 1..end, edges[random.usize(..edges.len())]);
        // An endless range takes the whole budget each time, and `bounds.rs` has that.
        if let Some(engine) = Site::config(&config(&expression)).engine().ok()
            && !expression.contains("range")
        {
            engine.check(&[Source::new("pod.yaml", POD)], &CheckOptions::default());
            compiled += 1;
        }
    }
    assert!(compiled > 1000, "{compiled}");
}

#[test]
fn includes_takes_a_list_or_a_single_value() {
    assert_eq!(verdict("[1, 2].includes(2) && ![1].includes(2) && 'a100'.includes('a100')"), "true");
}
