use super::profiles::{self, APP_ARMOR, Annotated};
use super::{claim, terms};
use crate::diagnostic::words::quote;
use crate::document::{Lookup, Node};
use crate::kube::Pod;
use crate::rules::{Context, Reporter};
use crate::workload::Group;

rule! {
    /// A pod uses a node label, an annotation or a kind of volume that Kubernetes has given up.
    ///
    /// The API server accepts it with a warning. Most of these do nothing any more.
    ///
    /// ```yaml fails pod
    /// nodeSelector: {beta.kubernetes.io/arch: amd64}
    /// ```
    /// ```yaml passes pod
    /// nodeSelector: {kubernetes.io/arch: amd64}
    /// ```
    id: "k8s/deprecated",
    severity: Warning,
    gate: Start,
    follows: "kube-apiserver 1.34",
    checks: [Pod(check)],
}

fn check(group: &Group, cx: &Context, report: &mut Reporter) {
    check_node_labels(&group.pod, cx, report);
    check_annotations(&group.pod, report);
    for source in group.pod.get("volumes").items().flat_map(Lookup::entries).filter(|source| source.is_map()) {
        let instead = match source.key() {
            "gitRepo" => "Clone into an `emptyDir` in an init container",
            "cephfs"
            | "rbd"
            | "glusterfs"
            | "flocker"
            | "quobyte"
            | "scaleIO"
            | "storageos"
            | "photonPersistentDisk" => "Use its CSI driver, through a claim",
            _ => continue,
        };
        let message = format!("Kubernetes has dropped its `{}` driver, so the volume will not mount", source.key());
        report.at_key(source, message).help(instead);
    }
    let annotations = claim::templates(group).filter_map(|claim| claim.at(&["metadata", "annotations"]));
    for annotation in annotations.filter_map(|annotations| annotations.get("volume.beta.kubernetes.io/storage-class")) {
        report.at_key(annotation, deprecation(annotation, "may stop working")).help("Use `spec.storageClassName`");
    }
}

fn successor_of(label: &str) -> Option<&'static str> {
    Some(match label {
        "beta.kubernetes.io/arch" => "kubernetes.io/arch",
        "beta.kubernetes.io/os" => "kubernetes.io/os",
        "beta.kubernetes.io/instance-type" => "node.kubernetes.io/instance-type",
        "failure-domain.beta.kubernetes.io/region" => "topology.kubernetes.io/region",
        "failure-domain.beta.kubernetes.io/zone" => "topology.kubernetes.io/zone",
        "node-role.kubernetes.io/master" => "node-role.kubernetes.io/control-plane",
        _ => return None,
    })
}

fn check_node_labels(pod: &Pod, cx: &Context, report: &mut Reporter) {
    let message = |label| format!("The node label `{label}` is deprecated, so newer nodes may not have it");
    for entry in pod.get("nodeSelector").entries() {
        if let Some(successor) = successor_of(entry.key()) {
            report.at_key(entry, message(entry.key())).help(format!("Use `{successor}`"));
        }
    }
    let expressions = terms::of_nodes(pod).flat_map(|term| term.node.get("matchExpressions").items());
    let spread = pod.get("topologySpreadConstraints").items().filter_map(|constraint| constraint.get("topologyKey"));
    for key in expressions.filter_map(|expression| expression.get("key")).chain(spread) {
        if let Some(successor) = successor_of(key.text()) {
            let advice = format!("Use `{successor}`");
            report.at(key, message(key.text())).help(&advice).fix(advice, false, super::rewrite(key, successor, cx));
        }
    }
}

fn check_annotations(pod: &Pod, report: &mut Reporter) {
    for annotation in pod.metadata.get("annotations").entries() {
        let field = match annotation.key() {
            "scheduler.alpha.kubernetes.io/critical-pod" => "priorityClassName",
            "security.alpha.kubernetes.io/sysctls" | "security.alpha.kubernetes.io/unsafe-sysctls" => {
                "securityContext.sysctls"
            }
            _ => continue,
        };
        report.at_key(annotation, deprecation(annotation, "has no effect")).help(format!("Use the field `{field}`"));
    }
    let of_pod = pod.get("securityContext").get(APP_ARMOR);
    for stated @ Annotated { annotation, field, holder, profile, .. } in profiles::annotated(pod) {
        let repeats_field =
            profile.is_some() || (field == APP_ARMOR && of_pod.is_some_and(|each| stated.agrees_with(each)));
        if holder.is_some() && !repeats_field {
            let outcome = if field == APP_ARMOR { "may stop working" } else { "has no effect" };
            // At the value, where a refusal of the annotation stands too, and this finding is then dropped.
            report
                .at(annotation, deprecation(annotation, outcome))
                .help(format!("Use the field `securityContext.{field}`"));
        }
    }
}

fn deprecation(annotation: Node, outcome: &str) -> String {
    format!("The annotation {} is deprecated, so it {outcome}", quote(annotation.key()))
}
