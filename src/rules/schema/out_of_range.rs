use super::wording::{outcome, subject};
use crate::diagnostic::words::count;
use crate::document::Type;
use crate::rules::{Context, Reporter};
use crate::schema::{Fault, Problem};

rule! {
    /// A number, or the length of a string or a list, is outside the CRD's bounds.
    ///
    /// ```yaml fails
    /// {apiVersion: scheduling.volcano.sh/v1beta1, kind: Queue, metadata: {name: ml}, spec: {weight: 100000}}
    /// ```
    /// ```yaml passes
    /// {apiVersion: scheduling.volcano.sh/v1beta1, kind: Queue, metadata: {name: ml}, spec: {weight: 10}}
    /// ```
    id: "schema/out-of-range",
    severity: Error,
    gate: ApiServer,
    follows: "kube-apiserver 1.34, CRD validation",
    checks: [Schema(check)],
    supersedes: Supersedes::Consequences,
    denies_in_webhook: false,
    in_recipe: InRecipe::Blocks,
}

fn check(fault: &Fault, _: &Context, report: &mut Reporter) {
    let (actual, relation, bound) = match fault.problem {
        Problem::Below { bound, actual } => (actual, if bound.is_exclusive { "more than" } else { "at least" }, bound),
        Problem::Above { bound, actual } => (actual, if bound.is_exclusive { "less than" } else { "at most" }, bound),
        _ => return,
    };
    let unit = match fault.node.value_type() {
        Type::String => Some("character"),
        Type::List => Some("item"),
        Type::Map => Some("field"),
        _ => None,
    };
    let (state, wanted) = match unit {
        Some(unit) => {
            let wanted = format!("{relation} {}", count(bound.value as u64, unit));
            (format!("has {}, but must have {wanted}", count(actual as u64, unit)), wanted)
        }
        None => {
            let wanted = format!("{relation} {}", bound.value);
            (format!("is {}, but must be {wanted}", fault.node.describe()), wanted)
        }
    };
    report.at(fault.node, format!("{} {state}, so {}", subject(fault), outcome(fault))).help(format!("Use {wanted}"));
}
