use super::wording::{as_string, outcome};
use crate::diagnostic::words::quote;
use crate::rules::{Context, Reporter};
use crate::schema::{Doubt, Fault, Problem};

rule! {
    /// An object's `kind` is a typo for one of its API group.
    ///
    /// Case matters. A kind that resembles none that willrun knows is skipped, not reported.
    ///
    /// ```yaml fails
    /// {apiVersion: v1, kind: NameSpace, metadata: {name: ml}}
    /// ```
    /// ```yaml passes
    /// {apiVersion: v1, kind: Namespace, metadata: {name: ml}}
    /// ```
    id: "schema/unknown-kind",
    severity: Error,
    gate: ApiServer,
    follows: "kube-apiserver 1.34, discovery",
    checks: [Schema(check)],
    supersedes: Supersedes::Consequences,
    denies_in_webhook: false,
    in_recipe: InRecipe::Blocks,
}

fn check(fault: &Fault, cx: &Context, report: &mut Reporter) {
    let Problem::KindName { meant, doubt } = fault.problem else { return };
    let (written, meant) = (quote(cx.object.kind_name), meant.name());
    let message = match doubt {
        Doubt::None => format!("There is no kind {written}, so {}", outcome(fault)),
        Doubt::MayBeNewer => format!("{written} is not a known kind, so the object was not checked"),
    };
    let text = as_string(meant, fault.node, report.text);
    let finding = report.at(fault.node, message).warning_if(doubt != Doubt::None);
    finding.help(format!("Did you mean `{meant}`?")).replacement(format!("Write `{meant}`"), false, fault.node, text);
}
