//! `label/syntax`, in every place where labels stand.

use crate::support::{POD, Site, check, example, patch, pod, with_spec};

#[track_caller]
fn refuses_only(manifest: &str, end_of_path: &str) {
    let mut found = check(manifest).report.diagnostics;
    found.retain(|finding| finding.severity == willrun::Severity::Error);
    let found: Vec<_> = found.iter().map(|finding| (&*finding.rule, &*finding.path)).collect();
    assert!(matches!(found[..], [("label/syntax", path)] if path.ends_with(end_of_path)), "{found:?} in {manifest}");
}

fn labelled(label: &str) -> String {
    patch(POD, &format!("metadata: {{labels: {{{label}}}}}"))
}

#[test]
fn keys_and_values() {
    let longest = "a".repeat(63);
    for label in ["a: ''", "a: null", "A_b.c-1: A_b.c-1", "example.com/a: a", &format!("{longest}: {longest}")] {
        check(labelled(label)).is_clean();
    }
    for (label, cause) in [
        ("a: 2.4.0+cu121", "has `+`"),
        ("a: gpu_", "ends with `_`"),
        (&format!("a: a{longest}"), "has 64 characters"),
        ("a/b/c: a", "more than one `/`"),
        ("Example.com/a: a", "has a prefix that has the capital `E`"),
        ("/a: a", "has a prefix that is empty"),
    ] {
        check(labelled(label)).says(cause);
    }
}

#[test]
fn a_pods_selectors() {
    let spread = "topologySpreadConstraints: [{maxSkew: 1, topologyKey: a, whenUnsatisfiable: DoNotSchedule, FIELDS}]";
    let affinity =
        "affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{labelSelector: {}, FIELDS}]}}";
    for (holder, fields, path) in [
        ("nodeSelector: {FIELDS}", "a: 'a,b'", "nodeSelector.a"),
        (spread, "labelSelector: {matchLabels: {a: a b}}", "matchLabels.a"),
        (spread, "labelSelector: {matchExpressions: [{key: a, operator: In, values: [a b]}]}", "values[0]"),
        (spread, "labelSelector: {}, matchLabelKeys: [a b]", "matchLabelKeys[0]"),
        (affinity, "topologyKey: a b", "topologyKey"),
        (affinity, "topologyKey: a, namespaceSelector: {matchExpressions: [{key: a b, operator: Exists}]}", "key"),
    ] {
        refuses_only(&pod(&holder.replace("FIELDS", fields)), path);
    }
}

#[test]
fn a_value_in_required_node_affinity_is_refused_from_1_33() {
    let manifest = pod("affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution:
        {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: NotIn, values: [a b]}]}]}}}");
    refuses_only(&manifest, "values[0]");
    assert_eq!(Site::version("1.32").check(&manifest).first().severity, willrun::Severity::Warning);
}

#[test]
fn templates_and_what_is_made_from_them() {
    for (kind, spec, path) in [
        ("deployment", "template: {metadata: {labels: {app: a b}}}", "template.metadata.labels.app"),
        ("deployment", "selector: {matchLabels: {app: a b}}", "matchLabels.app"),
        ("cronjob", "jobTemplate: {metadata: {labels: {a: a b}}}", "jobTemplate.metadata.labels.a"),
        ("statefulset", "volumeClaimTemplates: {0: {metadata: {labels: {a: a b}}}}", "[0].metadata.labels.a"),
        ("raycluster", "workerGroupSpecs: {0: {labels: {a: a b}}}", "workerGroupSpecs[0].labels.a"),
    ] {
        refuses_only(&with_spec(&example(&format!("jobs/{kind}.yaml")), spec), path);
    }
    check(example("faults/label-syntax.yaml"))
        .underlines("meta-llama/Llama-3.1-8B")
        .says("the pods of this PyTorchJob");
}

#[test]
fn the_labels_of_nodes_to_be() {
    refuses_only(
        "{apiVersion: eksctl.io/v1alpha5, kind: ClusterConfig, metadata: {name: ml, region: us-west-2},
          managedNodeGroups: [{name: cpu, instanceType: m5.large, labels: {a: a b}}]}",
        "managedNodeGroups[0].labels.a",
    );
    refuses_only(
        "{apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: a}, spec: {nodeLabels: {a: a b}}}",
        "nodeLabels.a",
    );
}
