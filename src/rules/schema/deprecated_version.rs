use super::wording::api_version;
use crate::diagnostic::words::quote;
use crate::document::Node;
use crate::rules::{Context, Reporter};
use crate::schema::{Fault, Problem, newest};

rule! {
    /// An object uses a version that its CRD marks as deprecated.
    ///
    /// The API server accepts it with a warning. A later release of the operator will stop serving it. It is
    /// reported once for each version in a file.
    ///
    /// ```yaml fails
    /// {apiVersion: kueue.x-k8s.io/v1beta1, kind: ResourceFlavor, metadata: {name: spot}}
    /// ```
    /// ```yaml passes
    /// {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: spot}}
    /// ```
    id: "schema/deprecated-version",
    severity: Warning,
    gate: ApiServer,
    follows: "kube-apiserver 1.34, custom resources",
    checks: [Schema(check)],
    supersedes: Supersedes::Consequences,
    denies_in_webhook: false,
}

fn check(fault: &Fault, cx: &Context, report: &mut Reporter) {
    let Problem::DeprecatedVersion(versions) = fault.problem else { return };
    if repeats_earlier_object(fault.node, report.text) {
        return;
    }
    let named = |version: &str| quote(&api_version(cx.object.group, version));
    let help = match newest(versions).filter(|&newest| newest != cx.object.version) {
        Some(newest) => format!("Move to {}", named(newest)),
        None => "Ask the operator's maintainers what replaces it".to_owned(),
    };
    let message = format!("{} is deprecated, so a later operator will not serve it", named(cx.object.version));
    report.at(fault.node, message).help(help);
}

/// Searches backwards, so that a file of many such objects is read only once in all.
fn repeats_earlier_object(version: Node, file: &str) -> bool {
    let before = file.get(..version.span().start()).unwrap_or_default();
    before.lines().rev().any(|line| line.strip_prefix("apiVersion: ").map(str::trim_end) == Some(version.text()))
}
