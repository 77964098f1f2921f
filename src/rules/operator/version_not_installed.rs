use crate::diagnostic::words::{and_list, quote};
use crate::rules::schema::wording::{api_version, outcome};
use crate::rules::{Context, Reporter};
use crate::schema::{Fault, Problem, newest};

rule! {
    /// The cluster's CRD for a kind does not serve the object's version.
    ///
    /// Three projects ship a CRD for MPIJob, each with a version of its own, and a cluster has only one of them.
    ///
    /// ```yaml cluster
    /// apiVersion: apiextensions.k8s.io/v1
    /// kind: CustomResourceDefinition
    /// spec: {group: kueue.x-k8s.io, names: {kind: ResourceFlavor}, versions: [{name: v1beta1}]}
    /// ```
    /// ```yaml fails
    /// {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: spot}}
    /// ```
    /// ```yaml passes
    /// {apiVersion: kueue.x-k8s.io/v1beta1, kind: ResourceFlavor, metadata: {name: spot}}
    /// ```
    id: "operator/version-not-installed",
    severity: Error,
    gate: ApiServer,
    follows: "kube-apiserver 1.34, discovery",
    checks: [Schema(check)],
    denies_in_webhook: false,
    needs_cluster: true,
}

fn check(fault: &Fault, cx: &Context, report: &mut Reporter) {
    let (Problem::VersionNotInstalled(versions), object) = (&fault.problem, &cx.object) else { return };
    let served = match versions.fields() {
        [] => "no version".to_owned(),
        served => and_list(served.iter().map(|version| quote(&version.name))),
    };
    let (kind, written) = (quote(object.kind_name), quote(object.version));
    let message = format!("The cluster serves {kind} in {served}, not in {written}, so {}", outcome(fault));
    let operator = object.adapter().operator.unwrap_or("the operator");
    let help = match newest(versions) {
        Some(newest) => {
            format!(
                "Rewrite it for {}, or install a release of {operator} that serves {written}",
                quote(&api_version(object.group, newest))
            )
        }
        None => format!("Install a release of {operator} that serves {written}"),
    };
    report.at(fault.node, message).help(help).warning_if(super::is_being_upgraded(cx));
}
