use std::borrow::Cow;
use std::collections::BTreeMap;

use super::subject::{JobSet, KINDS};
use crate::diagnostic::words::{or_list, quote};
use crate::document::Lookup;
use crate::kube::name::NameFault;
use crate::rules::{Context, Reporter};

rule! {
    /// A rule of a JobSet's `failurePolicy` has a bad name, or an unknown reason.
    ///
    /// A name starts with a letter and has up to 128 letters, digits, `_`, `,` and `:`, but no hyphen. Names differ;
    /// a rule without one is called `failurePolicyRule<index>`.
    ///
    /// ```yaml fails JobSet
    /// failurePolicy: {rules: [{name: fail-fast, action: FailJobSet}]}
    /// ```
    /// ```yaml passes JobSet
    /// failurePolicy: {rules: [{name: failFast, action: FailJobSet}]}
    /// ```
    id: "jobset/failure-rule",
    severity: Error,
    gate: Operator,
    follows: "JobSet 0.12",
    checks: [Kinds(KINDS, check)],
}

const LONGEST_NAME: usize = 128;
const REASONS: [&str; 5] =
    ["BackoffLimitExceeded", "DeadlineExceeded", "FailedIndexes", "MaxFailedIndexesExceeded", "PodFailurePolicy"];

fn check(cx: &Context, report: &mut Reporter) {
    let Some(jobset) = JobSet::of(cx) else { return };
    let mut named = BTreeMap::new();
    for (index, rule) in jobset.failure_rules().enumerate() {
        let node = rule.get("name").unwrap_or(rule);
        let name = node.filled().map_or_else(|| format!("failurePolicyRule{index}").into(), Cow::Borrowed);
        if let Some(fault) = name_fault(&name) {
            let finding = jobset.refuse(report, node, &format!("The rule name {} {fault}", quote(&name)));
            finding.help("Use up to 128 letters, digits and `_`, with a letter first");
            let fixed = name.replace('-', "_");
            if name_fault(&fixed).is_none() {
                finding.replacement(format!("Write {}", quote(&fixed)), false, node, fixed);
            }
        } else if let Some(&first) = named.get(&name) {
            jobset
                .refuse(report, node, &format!("Two rules are named {}", quote(&name)))
                .help("Give each rule a name of its own")
                .related(first, "the first");
        }
        named.entry(name).or_insert(node);
        for reason in rule.get("onJobFailureReasons").items().filter(|reason| !REASONS.contains(&reason.text())) {
            jobset
                .refuse(report, reason, &format!("No Job fails with the reason {}", reason.describe()))
                .help(format!("Use {}", or_list(REASONS.map(quote))))
                .warning_if(cx.may_be_newer(reason.text(), &REASONS));
        }
    }
}

fn name_fault(name: &str) -> Option<NameFault> {
    let stray = name.chars().find(|&c| !c.is_ascii_alphanumeric() && !"_,:".contains(c)).map(NameFault::Character);
    let start = name.chars().next().filter(|c| !c.is_ascii_alphabetic()).map(NameFault::Start);
    let end = name.chars().next_back().filter(|&c| ",:".contains(c)).map(NameFault::End);
    let length = (name.len() > LONGEST_NAME).then_some(NameFault::TooLong { length: name.len(), limit: LONGEST_NAME });
    stray.or(start).or(end).or(length)
}
