use crate::kube::Kind;
use crate::rules::names::{DerivedName, check_revision_label};
use crate::rules::operator::service_name;
use crate::rules::{Context, Reporter};

rule! {
    /// A Notebook's name cannot be used for its Service or its pod.
    ///
    /// It must be a DNS label, and before Kubernetes 1.36 start with a letter. Its pod gets a label made of the name and a
    /// hash, which leaves 52 characters.
    ///
    /// ```yaml fails
    /// apiVersion: kubeflow.org/v1
    /// kind: Notebook
    /// metadata: {name: lab.3d}
    /// spec: {template: {spec: {containers: [{name: lab, image: lab:1, resources: {limits: {cpu: 2}}}]}}}
    /// ```
    /// ```yaml passes
    /// apiVersion: kubeflow.org/v1
    /// kind: Notebook
    /// metadata: {name: lab-3d}
    /// spec: {template: {spec: {containers: [{name: lab, image: lab:1, resources: {limits: {cpu: 2}}}]}}}
    /// ```
    id: "notebook/name",
    severity: Error,
    gate: Operator,
    follows: "Kubeflow Notebooks 1.11",
    checks: [Kinds(&[Kind::Notebook], check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let service =
        DerivedName { what: "its Service", suffix: "", shape: service_name(cx), outcome: "it cannot be reached" };
    if service.check(cx, report).is_none() {
        check_revision_label("", cx, report);
    }
}
