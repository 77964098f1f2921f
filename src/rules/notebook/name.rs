use crate::kube::Kind;
use crate::kube::name::Shape;
use crate::rules::names::DerivedName;
use crate::rules::{Context, Reporter};

rule! {
    /// A Notebook's name cannot be used for its Service or its pod.
    ///
    /// It must be a DNS label that starts with a letter. Its pod gets a label made of the name and a hash, which leaves 52
    /// characters.
    ///
    /// ```yaml fails
    /// apiVersion: kubeflow.org/v1
    /// kind: Notebook
    /// metadata: {name: 3d-lab}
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
        DerivedName { what: "its Service", suffix: "", shape: Shape::Dns1035Label, outcome: "it cannot be reached" };
    if service.check(cx, report).is_none() {
        let (what, outcome) = ("the revision label of its pod", "its pod can never be created");
        let label = DerivedName { what, suffix: "-0123456789", shape: Shape::LabelWord, outcome };
        if let Some(finding) = label.check(cx, report)
            && cx.object.stored_name().len() + label.suffix.len() == Shape::LabelWord.longest() + 1
        {
            finding.doubt("unless the hash happens to be shorter");
        }
    }
}
