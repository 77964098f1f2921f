use crate::diagnostic::words::quote;
use crate::rules::schema::wording::outcome;
use crate::rules::{Context, Reporter};
use crate::schema::{Fault, Problem};

rule! {
    /// A field exists in some release of the operator, but not in the cluster's CRD.
    ///
    /// Helm does not upgrade CRDs with their chart, so a CRD can be older than the operator beside it.
    ///
    /// ```yaml cluster
    /// apiVersion: apiextensions.k8s.io/v1
    /// kind: CustomResourceDefinition
    /// spec:
    ///   group: scheduling.volcano.sh
    ///   names: {kind: Queue}
    ///   versions:
    ///   - name: v1beta1
    ///     schema: {openAPIV3Schema: {properties: {spec: {type: object, properties: {weight: {type: integer}}}}}}
    /// ```
    /// ```yaml fails
    /// {apiVersion: scheduling.volcano.sh/v1beta1, kind: Queue, metadata: {name: ml}, spec: {priority: 5}}
    /// ```
    /// ```yaml passes
    /// {apiVersion: scheduling.volcano.sh/v1beta1, kind: Queue, metadata: {name: ml}, spec: {weight: 5}}
    /// ```
    id: "operator/field-not-installed",
    severity: Error,
    gate: ApiServer,
    follows: "kube-apiserver 1.34, strict field validation",
    checks: [Schema(check)],
    denies_in_webhook: false,
    needs_cluster: true,
}

fn check(fault: &Fault, cx: &Context, report: &mut Reporter) {
    if matches!(fault.problem, Problem::FieldNotInstalled) {
        let (kind, key) = (cx.object.kind_name, quote(fault.key));
        let message = format!("The cluster's CRD for {kind} has no {key} here, so {}", outcome(fault));
        report
            .at_key(fault.node, message)
            .help("Remove it, or install a release of the operator and its CRDs that has it")
            .warning_if(super::is_being_upgraded(cx));
    }
}
