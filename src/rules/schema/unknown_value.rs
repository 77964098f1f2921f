use super::wording::{as_string, outcome, subject};
use crate::diagnostic::words::{closest, or_list, quote};
use crate::document::Lookup;
use crate::rules::{Context, Reporter};
use crate::schema::{Fault, Problem};

rule! {
    /// A value is not one of those that the CRD lists.
    ///
    /// Case matters, and an empty string does not stand for the default, as it does in a built-in kind.
    ///
    /// ```yaml fails
    /// {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: ml},
    ///  spec: {namespaceSelector: {}, queueingStrategy: strictFIFO}}
    /// ```
    /// ```yaml passes
    /// {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: ml},
    ///  spec: {namespaceSelector: {}, queueingStrategy: StrictFIFO}}
    /// ```
    id: "schema/unknown-value",
    severity: Error,
    gate: ApiServer,
    follows: "kube-apiserver 1.34, CRD validation",
    checks: [Schema(check)],
    supersedes: Supersedes::Consequences,
    denies_in_webhook: false,
    in_recipe: InRecipe::Blocks,
}

/// Each fault is compared with no more choices than this.
const MOST_COMPARED: usize = 100;

fn check(fault: &Fault, _: &Context, report: &mut Reporter) {
    let Problem::Choice(choices) = fault.problem else { return };
    let (node, source) = (fault.node, report.text);
    let choices = || choices.iter().take(MOST_COMPARED).map(|choice| &**choice);
    let allowed = or_list(choices().map(quote));
    let message = format!("{} is {}, not {allowed}, so {}", subject(fault), node.describe(), outcome(fault));
    let finding = report.at(node, message);
    match node.filled().and_then(|text| closest(text, choices())) {
        Some(meant) => {
            let (title, is_safe) = (format!("Write {}", quote(meant)), meant.eq_ignore_ascii_case(node.text()));
            let finding = finding.help(format!("Did you mean {}?", quote(meant)));
            finding.replacement(title, is_safe, node, as_string(meant, node, source))
        }
        None => finding.help(format!("Write {allowed}")),
    };
}
