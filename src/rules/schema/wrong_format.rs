use super::wording::{outcome, subject};
use crate::rules::{Context, Reporter};
use crate::schema::{Fault, Problem, Reader};

rule! {
    /// A string does not have the pattern or the format that its schema asks for.
    ///
    /// A pattern that willrun cannot read exactly as Go does, such as one with `\p{L}`, is not checked.
    ///
    /// ```yaml fails
    /// {apiVersion: v1, kind: Namespace, metadata: {name: ml, creationTimestamp: 2026-01-31}}
    /// ```
    /// ```yaml passes
    /// {apiVersion: v1, kind: Namespace, metadata: {name: ml, creationTimestamp: "2026-01-31T09:30:00Z"}}
    /// ```
    id: "schema/wrong-format",
    severity: Error,
    gate: ApiServer,
    follows: "kube-apiserver 1.34, decoding and CRD validation",
    checks: [Schema(check)],
    supersedes: Supersedes::Consequences,
    denies_in_webhook: false,
    in_recipe: InRecipe::Blocks,
}

fn check(fault: &Fault, _: &Context, report: &mut Reporter) {
    let wanted = match fault.problem {
        Problem::Pattern(pattern) => pattern.noun(),
        Problem::Time => "a time such as `2026-01-31T09:30:00Z`".to_owned(),
        _ => return,
    };
    let message = format!("{} is {}, not {wanted}, so {}", subject(fault), fault.node.describe(), outcome(fault));
    report.at(fault.node, message).warning_if(fault.reader == Reader::Operator).help(format!("Write {wanted}"));
}
