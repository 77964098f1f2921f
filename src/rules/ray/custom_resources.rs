use std::collections::BTreeMap;

use super::options;
use super::shell::{self, Word};
use super::wording::{groups_with_params, rewrite, start_failure};
use crate::diagnostic::words::quote;
use crate::document::edit::Value;
use crate::document::{Lookup, Node};
use crate::kube::Quantity;
use crate::kube::resource::{NEURON_CORE, TPU};
use crate::rules::{Context, Reporter};
use crate::workload::ray::{KINDS, RayGroup, Startup, python, start_option};

rule! {
    /// A group's custom resources make `ray start` exit.
    ///
    /// The `resources` parameter passes through bash, so its JSON needs quotes of its own inside the YAML string.
    /// Amounts are whole and not negative, and `CPU`, `GPU`, `memory` and `object_store_memory` are not custom.
    ///
    /// ```yaml fails RayCluster
    /// headGroupSpec: {rayStartParams: {resources: '{"ssd": 1}'}}
    /// ```
    /// ```yaml passes RayCluster
    /// headGroupSpec: {rayStartParams: {resources: '''{"ssd": 1}'''}}
    /// ```
    id: "ray/custom-resources",
    severity: Error,
    gate: Start,
    follows: "`ray start` of Ray 2.61, as KubeRay 1.7 calls it",
    checks: [Kinds(KINDS, check)],
}

/// Each with the parameter that sets it.
const BUILT_IN: [(&str, &str); 4] =
    [("CPU", "num-cpus"), ("GPU", "num-gpus"), ("memory", "memory"), ("object_store_memory", "object-store-memory")];
const LARGEST_AMOUNT: f64 = 1e14;

fn check(cx: &Context, report: &mut Reporter) {
    for (group, startup) in groups_with_params(cx) {
        match (group.ray_resources(), group.param("resources")) {
            (Some(stated), _) => stated.entries().for_each(|entry| check_stated(entry, group, report)),
            (None, Some(param)) => check_param(param, group, &startup, cx, report),
            (None, None) => {}
        }
    }
}

fn check_stated(entry: Node, group: RayGroup, report: &mut Reporter) {
    let Some(amount) = entry.str().and_then(Quantity::parse) else { return };
    let fault = match start_option(entry.key()) {
        "resources" => fault(entry.key(), &amount.to_string()),
        // KubeRay rounds these up, and passes them by their own options.
        _ if amount.is_negative() => amount_fault(entry.key(), &amount.to_string()),
        _ => None,
    };
    if let Some((problem, help)) = fault {
        report.at(entry, format!("{problem}, so {}", start_failure(group))).help(help);
    }
}

fn check_param<'a>(param: Node<'a>, group: RayGroup, startup: &Startup, cx: &Context<'a>, report: &mut Reporter) {
    let Some(value) = param.str().filter(|value| options::as_switch("resources", value) != Some(false)) else { return };
    let unquoted = value.trim_matches(['\'', '"', '`', ' ']);
    let received = match shell::word(value.trim_end_matches('\n')) {
        _ if is_requoted(unquoted, group) => unquoted.into(),
        Word::Literal(received) => received,
        Word::Unknown => return,
        _ => "".into(),
    };
    if let Some(entries) = python::json_object(&received) {
        if let Some((problem, help)) = entries.iter().find_map(|(name, amount)| fault(name, amount)) {
            report.at(param, format!("{problem}, so {}", start_failure(group))).help(help);
        }
        return;
    }
    let problem = format!("{} is not a JSON object once bash has read it", param.describe());
    let finding = report.at(param, format!("{problem}, so {}", start_failure(group)));
    finding
        .help(r#"Wrap the JSON in single quotes inside the string, as in '''{"ssd": 1}'''"#)
        .warning_if(matches!(startup, Startup::Own { .. }));
    if python::json_object(unquoted).is_some() && !unquoted.contains(['\'', '\n']) {
        finding.fix("Quote the JSON for bash", false, rewrite(param, Value::String(&format!("'{unquoted}'")), cx));
    }
}

/// KubeRay writes the parameter anew, and quotes it well, when it adds the container's TPUs or Neuron cores to it.
fn is_requoted(json: &str, group: RayGroup) -> bool {
    let limit = |name| group.container_resources("limits").get(name).and_then(Quantity::from_node);
    let lacks_both = |entries: BTreeMap<String, &str>| {
        entries.iter().all(|(name, amount)| name != "TPU" && name != "neuron_cores" && amount.parse::<f64>().is_ok())
    };
    [TPU, NEURON_CORE].into_iter().any(|name| limit(name).is_some_and(|limit| !limit.is_zero()))
        && python::json_object(json).is_some_and(lacks_both)
}

/// The problem with one custom resource, and its help.
fn fault(name: &str, amount: &str) -> Option<(String, String)> {
    match BUILT_IN.iter().find(|(built_in, _)| *built_in == name) {
        Some((_, param)) => Some((
            format!("`{name}` is one of Ray's own resources and cannot be a custom one"),
            format!("Set the start parameter `{param}` instead"),
        )),
        None => amount_fault(name, amount),
    }
}

fn amount_fault(name: &str, amount: &str) -> Option<(String, String)> {
    // Python counts a boolean as an integer.
    let is_count = matches!(amount, "true" | "false")
        || amount.parse().is_ok_and(|amount: f64| amount.fract() == 0.0 && (0.0..=LARGEST_AMOUNT).contains(&amount));
    let problem = || format!("The resource {} is {}, not a whole number from 0 to 10^14", quote(name), quote(amount));
    (!is_count).then(|| (problem(), "Write a whole number; tasks may still ask for fractions of it".to_owned()))
}
