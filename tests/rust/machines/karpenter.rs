use crate::support::{Site, check, container, example, pod, with_spec};

const REQUIREMENTS: &str = "spec.template.spec.requirements";

/// A NodePool on AWS with these requirements, and these fields laid over its `spec`.
pub fn node_pool(requirements: &str, spec: &str) -> String {
    let class = "{group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}";
    let pool = format!(
        "{{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {{name: gpu}},
          spec: {{template: {{spec: {{nodeClassRef: {class}, requirements: [{requirements}]}}}}}}}}"
    );
    with_spec(&pool, spec)
}

/// Requires a label under `karpenter.k8s.aws/instance-`.
pub fn instance(property: &str, operator: &str, values: &str) -> String {
    format!("{{key: karpenter.k8s.aws/instance-{property}, operator: {operator}, values: [{values}]}}")
}

#[test]
fn the_example_is_valid() {
    check(example("clusters/karpenter.yaml")).is_clean();
}

#[test]
fn malformed_requirements() {
    for (requirement, field) in [
        ("{key: team, operator: in, values: [a]}", "operator"),
        ("{key: team, values: [a]}", "operator"),
        ("{key: team, operator: In}", "values"),
        ("{key: team, operator: In, values: [a], minValues: 2}", "minValues"),
        ("{key: size, operator: Gte, values: ['1', '2']}", "values"),
        ("{key: size, operator: Lt, values: [big]}", "values"),
        ("{operator: Exists}", "key"),
        ("{key: karpenter.k8s.aws/instance-gpu-type, operator: Exists}", "key"),
        ("{key: kubernetes.io/hostname, operator: Exists}", "key"),
        ("{key: karpenter.sh/team, operator: Exists}", "key"),
        ("{key: karpenter.sh/capacity-type, operator: In, values: [ondemand]}", "values[0]"),
    ] {
        check(node_pool(requirement, "{}"))
            .gives(&[&format!("error eks/nodepool-requirement {REQUIREMENTS}[0].{field}")]);
    }
    check(node_pool("", "template: {metadata: {labels: {karpenter.sh/nodepool: a}}}")).says("is for Karpenter to set");
}

#[test]
fn settings_that_clash() {
    let budget = |fields| format!("disruption: {{consolidateAfter: 1m, budgets: [{{{fields}}}]}}");
    for (spec, path) in [
        ("{replicas: 2, limits: {nodes: 4, cpu: 8}}", "limits.cpu"),
        ("{replicas: 2, weight: 5}", "weight"),
        (&budget("nodes: '0', schedule: '@daily'"), "disruption.budgets[0].duration"),
        (&budget("nodes: '0', schedule: '@daily', duration: 90s"), "disruption.budgets[0].duration"),
        (&budget("nodes: '0', schedule: daily, duration: 1h30m"), "disruption.budgets[0].schedule"),
        (&budget("nodes: 200%"), "disruption.budgets[0].nodes"),
        ("disruption: {consolidationPolicy: WhenEmpty}", "disruption.consolidateAfter"),
        ("template: {spec: {expireAfter: 30d}}", "template.spec.expireAfter"),
        ("template: {spec: {terminationGracePeriod: Never}}", "template.spec.terminationGracePeriod"),
    ] {
        check(node_pool("", spec)).gives(&[&format!("error eks/nodepool-setting spec.{path}")]);
    }
    check(node_pool("", "{disruption: {consolidateAfter: 1h30m}, template: {spec: {expireAfter: Never}}}")).is_clean();
}

#[test]
fn taints() {
    let taint = "[{key: a, effect: NoSchedule}]";
    check(node_pool("", &format!("template: {{spec: {{taints: {taint}, startupTaints: {taint}}}}}")))
        .gives(&["error eks/taint spec.template.spec.startupTaints[0]"]);
    check(node_pool("", "template: {spec: {taints: [{key: a, effect: Never}]}}"))
        .gives(&["error eks/taint spec.template.spec.taints[0].effect"]);
}

#[test]
fn a_pool_that_can_make_no_node() {
    let second = format!("warning eks/nodepool-empty {REQUIREMENTS}[1]");
    check(node_pool(&format!("{}, {}", instance("family", "In", "g5"), instance("gpu-count", "Gt", "'8'")), "{}"))
        .gives(&[&second]);
    check(node_pool("{key: team, operator: In, values: [a]}, {key: team, operator: NotIn, values: [a]}", "{}"))
        .gives(&[&second]);
    let large = instance("family", "In", "p4d");
    check(node_pool(&large, "limits: {nvidia.com/gpu: 4}")).says("even p4d.24xlarge has 8");
    check(node_pool(&large, "limits: {nvidia.com/gpu: 8, cpu: 0, example.com/widget: 1}")).is_clean();
}

#[test]
fn a_machine_that_we_do_not_know_is_a_note() {
    let value = |severity| format!("{severity} eks/unlisted-type {REQUIREMENTS}[0].values[0]");
    check(node_pool(&instance("family", "In", "p9"), "{}")).gives(&[&value("info")]);
    check(node_pool(&instance("gpu-name", "In", "H100"), "{}")).gives(&[&value("warning")]).says("`h100`");
}

#[test]
fn a_value_that_cannot_be_read_stops_the_run() {
    for spec in ["limits: {cpu: lots}", "replicas: two", "template: {spec: {requirements: {key: a}}}", "template: []"] {
        assert!(Site::cluster(&node_pool("", spec)).engine().is_err(), "{spec}");
    }
}

#[test]
fn another_cloud_has_capacity_types_of_its_own() {
    let class = "template: {spec: {nodeClassRef: {group: example.com, kind: NodeClass}}}";
    check(node_pool("{key: karpenter.sh/capacity-type, operator: In, values: [preemptible]}", class)).is_clean();
}

#[test]
fn an_open_pool_may_launch_a_type_that_the_catalog_lacks() {
    let (arm, g5) = ("{key: kubernetes.io/arch, operator: In, values: [arm64]}", &instance("family", "In", "g5"));
    let selecting = |key: &str, value: &str| pod(&format!("nodeSelector: {{{key}: {value}}}"));
    let of_type = |name| selecting("node.kubernetes.io/instance-type", name);
    let huge = container("resources: {requests: {cpu: 5000}}");
    for (requirement, pod, is_proved) in [
        (arm, of_type("a1.xlarge"), false),
        (arm, selecting("karpenter.k8s.aws/instance-family", "a1"), false),
        (arm, of_type("m5.xlarge"), true),
        (g5, of_type("a1.xlarge"), true),
        (arm, huge.clone(), false),
        (g5, huge, true),
    ] {
        let summary = Site::cluster(&node_pool(requirement, "{}")).check(&pod).report.summary;
        assert_eq!((summary.errors, summary.warnings), if is_proved { (1, 0) } else { (0, 1) }, "{requirement} {pod}");
    }
}
