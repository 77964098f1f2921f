use crate::diagnostic::words::quote;
use crate::document::{Lookup, Node};
use crate::kube::Kind;
use crate::kube::label::{check_key, check_value};
use crate::kube::name::Shape;
use crate::rules::{Context, Reporter};
use crate::workload::{Group, Owner, Workload};

rule! {
    /// A label's key or value is not valid.
    ///
    /// A value has up to 63 letters, digits, `-`, `_` and `.`, with a letter or digit at both ends. A key is such a
    /// word, after an optional DNS name and `/`. Inside a custom resource the API server does not look at the labels
    /// of a pod template: the job is stored, and its pods are refused.
    ///
    /// ```yaml fails PyTorchJob
    /// pytorchReplicaSpecs:
    ///   Worker:
    ///     template:
    ///       metadata:
    ///         labels: {model: meta-llama/Llama-3-8B}
    /// ```
    /// ```yaml passes PyTorchJob
    /// pytorchReplicaSpecs:
    ///   Worker:
    ///     template:
    ///       metadata:
    ///         annotations: {model: meta-llama/Llama-3-8B}
    /// ```
    id: "label/syntax",
    severity: Error,
    follows: "kube-apiserver 1.34",
    checks: [Object(check_object), Workload(check_workload), Pod(check_pod)],
}

const OBJECT_REFUSED: &str = "the API server refuses it";
const PODS_REFUSED: &str = "its pods can never be created";

fn check_object(cx: &Context, report: &mut Reporter) {
    if cx.object.is(Kind::EksctlCluster) {
        for group in ["managedNodeGroups", "nodeGroups"].into_iter().flat_map(|key| cx.object.root.get(key).items()) {
            check_labels(group.get("labels"), "eksctl refuses the node group", report);
        }
    } else {
        check_labels(cx.object.metadata().get("labels"), OBJECT_REFUSED, report);
    }
}

fn check_workload(workload: &Workload, _: &Context, report: &mut Reporter) {
    let of_children = workload.child_metadata.iter().filter_map(|metadata| metadata.get("labels"));
    for labels in of_children.chain(workload.label_maps.iter().copied()) {
        check_labels(Some(labels), "what is made from it is refused", report);
    }
}

fn check_pod(group: &Group, cx: &Context, report: &mut Reporter) {
    let outcome = if cx.object.kind.is_some_and(Kind::is_built_in) { OBJECT_REFUSED } else { PODS_REFUSED };
    if !matches!(group.owner, Owner::Nobody) {
        check_labels(group.pod.metadata.get("labels"), outcome, report);
    }
    check_labels(group.pod.get("nodeSelector"), outcome, report);
}

fn check_labels(labels: Option<Node>, outcome: &str, report: &mut Reporter) {
    for label in labels.entries() {
        if let Err(fault) = check_key(label.key()) {
            report
                .at_key(label, format!("The label key {} {fault}, so {outcome}", quote(label.key())))
                .help(fault.help());
        }
        if let Some(Err(fault)) = label.str().map(check_value) {
            report
                .at(label, format!("The label value {} {fault}, so {outcome}", label.describe()))
                .help(format!("{}. Free text belongs in an annotation", Shape::LabelWord.help()));
        }
    }
}
