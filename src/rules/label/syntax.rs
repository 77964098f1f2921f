use crate::diagnostic::GateId;
use crate::diagnostic::words::quote;
use crate::document::{Lookup, Node};
use crate::kube::Kind;
use crate::kube::label::{check_key, check_value};
use crate::kube::name::Shape;
use crate::rules::k8s::server::Server;
use crate::rules::k8s::{children_of, claim, terms};
use crate::rules::{Context, Finding, Reporter};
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
    gate: ApiServer,
    follows: "kube-apiserver 1.34",
    checks: [
        Kinds(&[Kind::Deployment, Kind::ReplicaSet, Kind::StatefulSet, Kind::DaemonSet, Kind::Job], check_pod_selector),
        Object(check_object), Workload(check_workload), Pod(check_pod)],
    is_headline: true,
    judges_single_words: true,
}

fn check_object(cx: &Context, report: &mut Reporter) {
    let (object, spec) = (&cx.object, cx.object.spec());
    let server = &mut Server::of_object(cx, report);
    match object.kind {
        Some(Kind::EksctlCluster) => {
            for group in ["managedNodeGroups", "nodeGroups"].into_iter().flat_map(|key| object.root.get(key).items()) {
                check_labels(
                    group.get("labels"),
                    &mut server.with_outcome(GateId::Operator, "eksctl refuses the node group"),
                );
            }
        }
        Some(Kind::KarpenterNodePool) => {
            let server = &mut server.with_outcome(GateId::Placement, "the NodePool can make no node");
            check_labels(spec.at(&["template", "metadata", "labels"]), server);
            spec.at(&["template", "spec", "requirements"]).items().for_each(|each| check_requirement(each, server));
        }
        Some(Kind::ResourceFlavor) => {
            check_labels(
                spec.get("nodeLabels"),
                &mut server.with_outcome(GateId::Operator, "Kueue refuses the flavor"),
            );
        }
        Some(Kind::ClusterQueue) => {
            check_selector(
                spec.get("namespaceSelector"),
                &mut server.with_outcome(GateId::Operator, "Kueue refuses the queue"),
            );
        }
        Some(Kind::PersistentVolumeClaim) => check_selector(spec.get("selector"), server),
        Some(Kind::Service) => check_labels(spec.get("selector"), server),
        Some(Kind::RuntimeClass) => check_labels(object.root.at(&["scheduling", "nodeSelector"]), server),
        _ => {}
    }
    if !object.kind.is_some_and(Kind::is_file_only) {
        check_labels(object.metadata().get("labels"), server);
    }
}

fn check_pod_selector(cx: &Context, report: &mut Reporter) {
    check_selector(cx.object.spec().get("selector"), &mut Server::of_object(cx, report));
}

fn check_workload(workload: &Workload, cx: &Context, report: &mut Reporter) {
    let mut server = Server::of_object(cx, report);
    for metadata in &workload.child_metadata {
        check_labels(metadata.get("labels"), &mut server.later(children_of(cx)));
    }
    for &labels in &workload.label_maps {
        check_labels(Some(labels), &mut server.with_outcome(GateId::Pods, "what is made from it is refused"));
    }
}

fn check_pod(group: &Group, cx: &Context, report: &mut Reporter) {
    let pod = &group.pod;
    if !matches!(group.owner, Owner::Nobody) {
        check_labels(pod.metadata.get("labels"), &mut Server::of_pod_metadata(cx, report));
    }
    let server = &mut Server::of_pod(cx, report);
    check_labels(pod.get("nodeSelector"), server);
    for term in terms::of_nodes(pod) {
        // The server lets these values through with a warning, and the scheduler then fails on the term.
        let is_let_through = !term.is_required || cx.kubernetes().0 < 33;
        for requirement in term.node.get("matchExpressions").items() {
            check_named_key(requirement.get("key"), server);
            for value in requirement.get("values").items() {
                if is_let_through {
                    let server = &mut server.with_outcome(GateId::Placement, "the scheduler cannot use this term");
                    check_label_value(value, server).map(Finding::warning);
                } else {
                    check_label_value(value, server);
                }
            }
        }
    }
    for term in terms::of_pods(pod) {
        check_named_key(term.get("topologyKey"), server);
        check_selector(term.get("namespaceSelector"), server);
    }
    for term in terms::of_pods(pod).chain(pod.get("topologySpreadConstraints").items()) {
        check_selector(term.get("labelSelector"), server);
        let keys = term.get("matchLabelKeys").items().chain(term.get("mismatchLabelKeys").items());
        keys.for_each(|key| check_label_key(key.text(), key, server));
    }
    claim::of_volumes(pod).for_each(|claim| check_labels(claim.at(&["metadata", "labels"]), server));
    claim::templates(group).for_each(|claim| check_selector(claim.at(&["spec", "selector"]), server));
    if let Owner::Job(job) = group.owner
        && !cx.object.kind.is_some_and(Kind::is_built_in)
    {
        check_selector(job.get("selector"), &mut server.later("Jobs"));
    }
}

fn check_selector(selector: Option<Node>, server: &mut Server) {
    check_labels(selector.get("matchLabels"), server);
    selector.get("matchExpressions").items().for_each(|requirement| check_requirement(requirement, server));
}

fn check_requirement(requirement: Node, server: &mut Server) {
    check_named_key(requirement.get("key"), server);
    for value in requirement.get("values").items() {
        check_label_value(value, server);
    }
}

fn check_labels(labels: Option<Node>, server: &mut Server) {
    for label in labels.entries() {
        if let Err(fault) = check_key(label.key()) {
            server.refuse_key(label, format_args!("the label key {} {fault}", quote(label.key()))).help(fault.help());
        }
        check_label_value(label, server);
    }
}

/// A field whose value is a label's key. An empty one is missing, which other rules report.
fn check_named_key(field: Option<Node>, server: &mut Server) {
    if let Some((key, node)) = field.filled().zip(field) {
        check_label_key(key, node, server);
    }
}

fn check_label_key(key: &str, node: Node, server: &mut Server) {
    if let Err(fault) = check_key(key) {
        server.refuse(node, format_args!("the label key {} {fault}", quote(key))).help(fault.help());
    }
}

fn check_label_value<'s>(value: Node, server: &'s mut Server) -> Option<&'s mut Finding> {
    let fault = check_value(value.str()?).err()?;
    let finding = server.refuse(value, format_args!("the label value {} {fault}", value.describe()));
    Some(finding.help(format!("{}. Free text belongs in an annotation", Shape::LabelWord.help())))
}
