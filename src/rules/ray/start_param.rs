use super::options::{self, Takes};
use super::shell::{self, Word};
use super::wording::{groups_with_params, start_failure};
use crate::diagnostic::words::or_list;
use crate::document::{Lookup, Node};
use crate::kube::Quantity;
use crate::rules::{Context, Reporter};
use crate::workload::ray::{KINDS, RayGroup, Startup, python};

rule! {
    /// A value in `rayStartParams` makes `ray start` exit.
    ///
    /// Counts, sizes and ports are plain integers: `memory` is in bytes, and `num-cpus` has no fraction. A switch is
    /// `"true"` or `"false"`. `port`, `redis-shard-ports` and `include-dashboard` are for the head alone.
    ///
    /// Bash reads each value unquoted, so spaces and JSON need a second layer of quotes. A value with a variable in it
    /// is not checked.
    ///
    /// ```yaml fails RayCluster
    /// headGroupSpec: {rayStartParams: {memory: 2Gi}}
    /// ```
    /// ```yaml passes RayCluster
    /// headGroupSpec: {rayStartParams: {memory: "2147483648"}}
    /// ```
    id: "ray/start-param",
    severity: Error,
    gate: Start,
    follows: "`ray start` of Ray 2.61",
    checks: [Kinds(KINDS, check)],
}

const HEAD_ONLY: [&str; 3] = ["port", "redis-shard-ports", "include-dashboard"];
const AMOUNTS: [&str; 3] = ["num-cpus", "num-gpus", "memory"];
/// KubeRay sets `block` itself; the others have rules of their own.
const NOT_CHECKED_HERE: [&str; 3] = ["block", "labels", "resources"];

struct Fault {
    /// Follows the parameter's name.
    problem: String,
    help: String,
    is_sure: bool,
}

fn fault(problem: impl Into<String>, help: impl Into<String>) -> Fault {
    Fault { problem: problem.into(), help: help.into(), is_sure: true }
}

fn doubt(problem: impl Into<String>, help: &str) -> Fault {
    Fault { is_sure: false, ..fault(problem, help) }
}

fn check(cx: &Context, report: &mut Reporter) {
    for (group, startup) in groups_with_params(cx) {
        for param in group.get("rayStartParams").entries().filter(|param| param.str().is_some()) {
            let name = param.key();
            let is_set_twice = AMOUNTS.contains(&name) && group.ray_resources().is_some();
            if is_set_twice || NOT_CHECKED_HERE.contains(&name) {
                continue;
            }
            let Some(takes) = options::takes(name) else { continue };
            let Err(Fault { problem, help, is_sure }) = check_param(param, takes, group, &startup) else { continue };
            let outcome = match is_sure {
                true => start_failure(group),
                false => format!("Ray may not start as meant in {}", group.title()),
            };
            let finding = report.at(param, format!("The start parameter `{name}` {problem}, so {outcome}"));
            finding.help(help).warning_if(!is_sure);
            if let Some(whole) = as_whole_amount(param)
                && takes == Takes::Integer
            {
                finding.replacement(format!("Write {whole}"), false, param, format!("\"{whole}\""));
            }
        }
    }
}

fn check_param(param: Node, takes: Takes, group: RayGroup, startup: &Startup) -> Result<(), Fault> {
    let name = param.key();
    match (options::as_switch(name, param.text()), takes) {
        (Some(false), _) => return Ok(()),
        _ if !group.is_head && HEAD_ONLY.contains(&name) => {
            return Err(fault("is for the head alone", "Remove it from the worker group"));
        }
        (Some(true), _) if name == "head" && !group.is_head => {
            return Err(doubt("makes each worker a head of its own", "Remove it from the worker group"));
        }
        (Some(true), Takes::Nothing) => return Ok(()),
        (Some(true), Takes::Text) => {
            return Err(doubt("is `true`, which KubeRay turns into an option without its value", "Give it a value"));
        }
        (None, Takes::Nothing) => {
            return Err(fault(format!("is {}, but is a switch", param.describe()), "Write \"true\" or \"false\""));
        }
        _ => {}
    }
    // These never quote the value, which may be a password.
    let quoting = "Put a second pair of quotes inside the YAML string, as in \"'a b'\"";
    let shell_fault = match shell::word(param.text()) {
        Word::Literal(value) => return check_value(param, &value, takes),
        Word::Unknown => return Ok(()),
        Word::Split => fault("falls into several words when bash reads it", quoting),
        Word::UnclosedQuote => fault("opens a quote that it does not close", "Close the quote, or escape it with `\\`"),
        Word::Cut('\n') => doubt("has a line break, which cuts off the options after it", "Write it on one line"),
        Word::Cut(character) => doubt(format!("has an unquoted `{character}`, on which bash acts"), quoting),
    };
    // A command of the user's may run the line with or without a second round of unquoting.
    Err(Fault { is_sure: shell_fault.is_sure && !matches!(startup, Startup::Own { .. }), ..shell_fault })
}

fn check_value(param: Node, value: &str, takes: Takes) -> Result<(), Fault> {
    let (wanted, help) = match takes {
        Takes::Integer => match python::integer(value) {
            Some(..0) if AMOUNTS.contains(&param.key()) => ("a count", "Write 0 or more".to_owned()),
            Some(_) => return Ok(()),
            None => match as_whole_amount(param) {
                Some(whole) => ("an integer", format!("Write \"{whole}\": Ray takes no unit and no fraction here")),
                None => ("an integer", "Write it in digits alone".to_owned()),
            },
        },
        Takes::Float if value.trim().replace('_', "").parse::<f64>().is_err() => {
            ("a number", "Write it with no unit, as in \"0.5\"".to_owned())
        }
        Takes::Boolean if options::boolean(value).is_none() => ("a boolean", "Write \"true\" or \"false\"".to_owned()),
        Takes::Json if python::json_object(value).is_none() => (
            "a JSON object once bash has removed its quotes",
            "Wrap the JSON in single quotes inside the string".into(),
        ),
        Takes::OneOf(choices) if !choices.iter().any(|choice| choice.eq_ignore_ascii_case(value)) => {
            ("one of its choices", format!("Write {}", or_list(choices)))
        }
        Takes::Text if param.key() == "temp-dir" && !value.starts_with('/') => {
            ("an absolute path", "Begin it with `/`".to_owned())
        }
        _ => return Ok(()),
    };
    Err(fault(format!("is {}, which is not {wanted}", param.describe()), help))
}

/// What `2Gi` or `0.5` comes to, rounded up.
fn as_whole_amount(param: Node) -> Option<i128> {
    let is_number = param.text().starts_with(|c: char| c.is_ascii_digit()) && python::integer(param.text()).is_none();
    if is_number { Quantity::parse(param.text()).map(Quantity::ceil) } else { None }
}
