use std::collections::{BTreeMap, BTreeSet};

use super::{KINDS, webhook};
use crate::document::{Lookup, Node};
use crate::rules::demands::no_repeats;
use crate::rules::graph::refuse_unknown;
use crate::rules::{Context, Reporter};
use crate::workload::katib::TRIAL_PARAMETER;

rule! {
    /// `trialParameters` and the `${trialParameters.…}` in the trial do not match.
    ///
    /// Each that the trial uses is declared, and each that is declared is used. Its `reference` is one of the
    /// Experiment's `parameters`, or a `${trialSpec.…}`. In a Job, Katib tries each with a word in its place, so none may
    /// be a quantity or a number.
    ///
    /// ```yaml fails Experiment
    /// trialTemplate: {trialParameters: {0: {reference: learning-rate}}}
    /// ```
    /// ```yaml passes Experiment
    /// trialTemplate: {trialParameters: {0: {reference: rate}}}
    /// ```
    id: "katib/trial-parameter",
    severity: Error,
    gate: Operator,
    follows: "Katib 0.19",
    checks: [Kinds(KINDS, check)],
}

const NUMBERS: &str = "parallelism completions backoffLimit activeDeadlineSeconds ttlSecondsAfterFinished sizeLimit \
    containerPort hostPort terminationGracePeriodSeconds";

/// Each parameter that is used, with the first place.
#[derive(Default)]
struct Uses<'a> {
    all: BTreeMap<&'a str, Node<'a>>,
    as_numbers: Vec<Node<'a>>,
}

fn check(cx: &Context, report: &mut Reporter) {
    let (server, spec) = (&mut webhook(cx, report), cx.object.spec());
    let template = spec.get("trialTemplate");
    let Some(declared) =
        template.get("trialParameters").or_else(|| server.field(template, "trialParameters").required().valid())
    else {
        return;
    };
    let fields = |key| declared.items().filter_map(move |parameter| parameter.get(key));
    no_repeats(server, "The trial parameter", &mut fields("name"));
    no_repeats(server, "The reference", &mut fields("reference"));
    let searched: BTreeSet<_> = spec.get("parameters").items().filter_map(|it| it.get("name").str()).collect();
    for parameter in declared.items() {
        server.field(parameter, "name").required();
        if let Some(reference) = server.field(parameter, "reference").required().valid()
            && !(searched.is_empty()
                || searched.contains(reference.text())
                || reference.text().contains("${trialSpec."))
        {
            refuse_unknown(reference, "parameter", reference.text(), &mut searched.iter().copied(), server);
        }
    }

    let (Some(trial), mut uses) = (template.get("trialSpec"), Uses::default()) else { return };
    uses.collect(trial, false);
    let names: BTreeSet<_> = fields("name").map(Node::text).collect();
    let undeclared: Vec<_> = uses.all.iter().filter(|(name, _)| !names.contains(*name)).collect();
    for &(name, &node) in &undeclared {
        refuse_unknown(node, "trial parameter", name, &mut names.iter().copied(), server);
    }
    // A typo leaves one name undeclared and another unused, and is one mistake.
    for name in fields("name").filter(|name| undeclared.is_empty() && !uses.all.contains_key(name.text())) {
        server.value(name).unless_empty().fail(&"the trial does not use", "Use it in `trialSpec`, or remove it");
    }
    if (trial.get("apiVersion").str(), trial.get("kind").str()) == (Some("batch/v1"), Some("Job")) {
        for node in uses.as_numbers {
            server.value(node).fail(&"must be a number or a quantity in a Job", "Write a fixed value");
        }
    }
}

impl<'a> Uses<'a> {
    fn collect(&mut self, node: Node<'a>, is_amount: bool) {
        for text in [node.key(), node.text()] {
            for (name, _) in text.split(TRIAL_PARAMETER).skip(1).filter_map(|rest| rest.split_once('}')) {
                self.all.entry(name).or_insert(node);
            }
        }
        if node.text().contains(TRIAL_PARAMETER) && (is_amount || NUMBERS.split(' ').any(|key| key == node.key())) {
            self.as_numbers.push(node);
        }
        if matches!(node.key(), "labels" | "annotations") {
            // Their keys are the user's, and may be spelt like a field.
            let before = self.as_numbers.len();
            node.entries().for_each(|child| self.collect(child, false));
            return self.as_numbers.truncate(before);
        }
        let holds_amounts = matches!(node.key(), "requests" | "limits");
        node.entries().chain(node.items()).for_each(|child| self.collect(child, holds_amounts));
    }
}
