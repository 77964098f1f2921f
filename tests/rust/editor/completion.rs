use willrun::diagnostic::LineIndex;
use willrun::{Severity, Source, editor};

use super::{container, cursor_in, pod};
use crate::support::{Site, example};

fn labels_at(site: Site, marked: &str) -> Vec<String> {
    let (text, position) = cursor_in(marked);
    let found = editor::complete(&site.engine().unwrap(), Source::new("job.yaml", &text), position);
    found.items.into_iter().map(|item| item.label).collect()
}

fn labels(marked: &str) -> Vec<String> {
    labels_at(Site::default(), marked)
}

#[track_caller]
fn offers(marked: &str, wanted: &[&str], unwanted: &[&str]) {
    let found = labels(marked);
    let has = |label: &&str| found.iter().any(|it| it == label);
    assert!(wanted.iter().all(has) && !unwanted.iter().any(has), "{found:?} in:\n{marked}");
}

/// The text after one item is chosen.
#[track_caller]
fn accept(marked: &str, label: &str) -> String {
    let (mut text, position) = cursor_in(marked);
    let found = editor::complete(&Site::default().engine().unwrap(), Source::new("job.yaml", &text), position);
    let item = found.items.iter().find(|item| item.label == label).unwrap_or_else(|| panic!("{found:?} in:\n{marked}"));
    let span = LineIndex::new(&text).span(found.range);
    text.replace_range(span.start()..span.end(), &item.text);
    text
}

#[test]
fn fields_follow_the_indentation_and_leave_out_those_written() {
    offers(&container("      ‸"), &["resources", "env"], &["name", "image", "containers"]);
    offers(&container("  ‸"), &["nodeSelector", "volumes"], &["containers", "restartPolicy", "env"]);
    offers(&container("    - ‸"), &["name", "image"], &["volumes"]);
    offers(&pod("  containers:\n  - name: a\n    ‸\n    image: b"), &["env"], &["image"]);
    offers(&pod("  containers:\n  - name: a\n  ‸"), &["volumes"], &["env"]);
    offers(&container("      ‸").replace('\n', "\r\n"), &["resources"], &["image"]);
}

#[test]
fn broken_text_around_the_cursor_does_not_matter() {
    for broken in ["args: [a, \"b", "command: 'unclosed", "env: {", "ports", "args:\n      - |\n        a: {[ 'b"] {
        offers(&container(&format!("      {broken}\n      res‸")), &["resources"], &["volumes"]);
        offers(&container(&format!("      res‸\n      {broken}")), &["resources"], &["volumes"]);
    }
    offers(&format!("a: [\n---\n{}---\nkind: Job\n", container("      ‸")), &["resources"], &[]);
}

#[test]
fn an_item_is_written_as_its_place_needs() {
    let cases = [
        ("      res‸", "resources", "      resources:"),
        ("      wor‸k", "workingDir", "      workingDir: "),
        ("      wor‸: /", "workingDir", "      workingDir: /"),
        ("      env:\n        ‸", "name", "      env:\n        - name: "),
        ("      resources: {li‸}", "limits", "      resources: {limits: }"),
        (
            "      resources: {limits: {cpu: 1, nvidia.‸",
            "nvidia.com/gpu",
            "      resources: {limits: {cpu: 1, nvidia.com/gpu: ",
        ),
        ("      imagePullPolicy: 'Ne‸' # 😀", "Never", "      imagePullPolicy: 'Never' # 😀"),
        ("      env: [{name: 😀, val‸}]", "value", "      env: [{name: 😀, value: }]"),
        ("      tty: ‸", "true", "      tty: true"),
    ];
    for (typed, label, expected) in cases {
        assert_eq!(accept(&container(typed), label), container(expected));
    }
}

#[test]
fn json_gets_its_quotes() {
    let json =
        |spec: &str| format!("{{\n \"apiVersion\": \"v1\", \"kind\": \"Pod\",\n \"spec\": {{\n  {spec}\n }}\n}}");
    assert_eq!(accept(&json("‸"), "dnsPolicy"), json("\"dnsPolicy\": "));
    assert_eq!(accept(&json("\"dns‸\""), "dnsPolicy"), json("\"dnsPolicy\""));
    assert_eq!(accept(&json("\"dnsPolicy\":‸"), "None"), json("\"dnsPolicy\":\"None\""));
    assert_eq!(accept(&json("\"hostPID\": ‸"), "true"), json("\"hostPID\": true"));
    offers(
        &format!("{{\"apiVersion\": \"batch/v1\", \"kind\": \"Job\"}}\n{}", json("‸")),
        &["dnsPolicy"],
        &["template"],
    );
}

#[test]
fn nothing_is_offered_in_comments_and_free_text() {
    for typed in
        ["      # res‸", "      workingDir: ‸", "      args:\n      - |\n        ‸", "      tty: \"‸\"", "      env: ‸"]
    {
        assert_eq!(labels(&container(typed)), [""; 0], "{typed}");
    }
    assert_eq!(labels("apiVersion: v1\nkind: Pod\nmetadata:\n  labels:\n    dnsPolicy: ‸"), [""; 0]);
}

#[test]
fn a_new_file_starts_with_its_type() {
    assert_eq!(labels("‸"), ["apiVersion", "kind"]);
    assert_eq!(labels("apiVersion: ray.io/v1\nkind: ‸"), ["RayCluster", "RayJob", "RayService", "RayCronJob"]);
    assert_eq!(labels("apiVersion: ‸\nkind: Job"), ["batch/v1", "batch.volcano.sh/v1alpha1"]);
    offers("kind: PyTorchJob\n‸", &["apiVersion", "spec"], &["kind", "status"]);
    offers(
        "apiVersion: v1\nkind: List\nitems:\n- apiVersion: batch/v1\n  kind: Job\n  spec:\n    ‸",
        &["template"],
        &[],
    );
}

#[test]
fn fields_follow_the_release_and_a_given_crd() {
    let has_rules =
        |version| labels_at(Site::version(version), &container("      ‸")).contains(&"restartPolicyRules".into());
    assert_eq!((has_rules("1.33"), has_rules("1.34")), (false, true));
    let crd = "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: ws.a.example},
      spec: {group: a.example, scope: Namespaced, names: {kind: W, plural: ws}, versions: [{name: v1, served: true,
      storage: true, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, required: [shade],
      properties: {a: {type: integer}, shade: {type: string, enum: ['on', dark]}}}}}}}]}}";
    let object = |spec: &str| format!("apiVersion: a.example/v1\nkind: W\nspec:\n  {spec}");
    assert_eq!(labels_at(Site::cluster(crd), &object("‸")), ["shade", "a"]);
    let (text, position) = cursor_in(&object("shade: ‸"));
    let found = editor::complete(&Site::cluster(crd).engine().unwrap(), Source::new("", &text), position);
    assert_eq!(found.items.iter().map(|item| &*item.text).collect::<Vec<_>>(), ["dark", "\"on\""]);
}

#[test]
fn operators_have_their_roles_options_and_choices() {
    let pytorch =
        |roles: &str| format!("apiVersion: kubeflow.org/v1\nkind: PyTorchJob\nspec:\n  pytorchReplicaSpecs:\n{roles}");
    assert_eq!(labels(&pytorch("    Master: {}\n    ‸")), ["Worker"]);
    offers(&pytorch("    Worker:\n      restartPolicy: ‸"), &["ExitCode"], &[]);
    offers(
        &pytorch("    Worker:\n      template:\n        spec:\n          restartPolicy: ‸"),
        &["Never"],
        &["ExitCode"],
    );
    offers(
        "apiVersion: ray.io/v1\nkind: RayCluster\nspec:\n  headGroupSpec:\n    rayStartParams: {‸}",
        &["num-cpus"],
        &[],
    );
    assert_eq!(
        labels("apiVersion: batch/v1\nkind: Job\nspec: {template: {spec: {restartPolicy: ‸}}}"),
        ["Never", "OnFailure"]
    );
}

#[test]
fn the_api_server_takes_every_choice_that_is_offered() {
    let fields = [
        "  dnsConfig: {nameservers: [10.0.0.1]}\n  dnsPolicy: ‸",
        "      imagePullPolicy: ‸",
        "      terminationMessagePolicy: ‸",
        "      ports: [{containerPort: 80, protocol: ‸}]",
        "      resizePolicy: []\n      livenessProbe: {httpGet: {port: 80, scheme: ‸}}",
        "  tolerations: [{key: a, effect: ‸}]",
        "  tolerations: [{key: a, operator: ‸}]",
        "  volumes: [{name: a, hostPath: {path: /a, type: ‸}}]",
        "  securityContext: {fsGroupChangePolicy: ‸}",
        "  topologySpreadConstraints: [{maxSkew: 1, topologyKey: a, whenUnsatisfiable: ‸}]",
    ];
    for marked in fields.map(container) {
        assert!(labels(&marked).len() > 1, "{marked}");
        for label in labels(&marked) {
            let report = crate::support::check(accept(&marked, &label)).report;
            assert!(report.diagnostics.iter().all(|finding| finding.severity < Severity::Error), "{report:?}");
        }
    }
}

#[test]
fn machine_types_are_the_clusters_or_else_the_catalogs() {
    let marked = pod("  nodeSelector:\n    node.kubernetes.io/instance-type: ‸");
    offers(&marked, &["p4d.24xlarge", "a3-highgpu-8g"], &[]);
    let pools = example("clusters/pools.yaml");
    assert_eq!(labels_at(Site::cluster(&pools), &marked), ["g2-standard-24", "a3-highgpu-8g"]);
    let eksctl =
        "apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\nmanagedNodeGroups:\n- instanceTypes: [m5.large, ‸]";
    offers(eksctl, &["p4d.24xlarge"], &["a3-highgpu-8g"]);
    offers("apiVersion: willrun/v1\nkind: ClusterFacts\npools:\n- machineType: ‸", &["a3-highgpu-8g"], &[]);
}

#[test]
fn the_cluster_gives_labels_resources_and_names() {
    let cluster = "{apiVersion: v1, kind: Node, metadata: {name: a, labels: {example.com/rack: r7}},
      status: {allocatable: {cpu: 8, memory: 8Gi, pods: 9, rdma/ib: 1}}}
---
{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: urgent}, value: 9}";
    let labels = |marked: &str| labels_at(Site::cluster(cluster), marked);
    assert!(labels(&pod("  nodeSelector: {‸}")).contains(&"example.com/rack".into()));
    assert_eq!(labels(&pod("  nodeSelector: {example.com/rack: ‸}")), ["r7"]);
    assert_eq!(labels(&container("      resources: {limits: {‸}}")).last().unwrap(), "rdma/ib");
    assert_eq!(labels(&pod("  priorityClassName: ‸")), ["urgent"]);
}

#[test]
fn topologies_are_those_of_the_chosen_tpu() {
    let selector = |tpu: &str| {
        pod(&format!(
            "  nodeSelector:\n    cloud.google.com/gke-tpu-topology: ‸\n    cloud.google.com/gke-tpu-accelerator: {tpu}"
        ))
    };
    assert_eq!(labels(&selector("tpu-v5-lite-device")), ["1x1", "2x2", "2x4"]);
    offers(&selector("tpu-v4-podslice"), &["2x2x1", "4x4x4", "8x8x12", "16x16x16"], &["2x2", "16x16x24"]);
    let affinity = pod("  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
        - matchExpressions:
          - {key: cloud.google.com/gke-tpu-accelerator, operator: In, values: [tpu-v3-device]}
          - key: cloud.google.com/gke-tpu-topology
            values:
            - ‸");
    assert_eq!(labels(&affinity), ["2x2"]);
}
