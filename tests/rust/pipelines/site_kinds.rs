use super::{SMALL, rules};
use crate::support::{Site, check, plan};

const KINDS: &str = "
assume: {fixedSize: true}
kinds:
- apiVersion: example.com/v1
  kind: Trainer
  groups: [{role: worker, template: spec.worker.template, replicas: spec.worker.count}]
- apiVersion: example.com/v1
  kind: Fleet
  together: true
  groups: [{podSpec: 'spec.pools[*].pod', replicas: 'spec.pools[*].size'}]
";
const DECLARED: Site = Site { config: Some(KINDS), ..SMALL };

fn object(kind: &str, spec: &str) -> String {
    format!("{{apiVersion: example.com/v1, kind: {kind}, metadata: {{name: a}}, spec: {{{spec}}}}}")
}

fn pod(fields: &str) -> String {
    format!("{{containers: [{{name: a, image: 'a:1', {fields}}}]}}")
}

fn trainer(count: u32, fields: &str) -> String {
    object("Trainer", &format!("worker: {{count: {count}, template: {{spec: {}}}}}", pod(fields)))
}

const ONE_GPU: &str = "resources: {limits: {cpu: 1, nvidia.com/gpu: 1}}";
const FAULTS: [(&str, &str); 4] = [
    ("resources: {limits: {cpu: 1, nvidia.com/gpu: 4}}", "accelerator/exceeds-node"),
    ("resources: {limits: {cpu: 1}, requests: {cpu: 2}}", "k8s/request-above-limit"),
    ("resources: {limits: {cpu: 1}, requests: {nvidia.com/gpu: 1}}", "k8s/device-without-limit"),
    ("resources: {limits: {cpu: 1, memory: 8GB}}", "operator/unreadable-value"),
];

#[test]
fn a_declared_kind_gets_the_rules() {
    DECLARED.check(trainer(2, ONE_GPU)).is_clean();
    for (fields, rule) in FAULTS {
        assert_eq!(rules(&DECLARED.check(trainer(1, fields))), [format!("error {rule}")]);
    }
    DECLARED.check(trainer(3, ONE_GPU)).gives(&["warning capacity/partial-fit spec.worker.count"]);
    DECLARED.check(trainer(1, &format!("comand: [a], {ONE_GPU}"))).says("Did you mean `command`?");
    let planned = DECLARED.plan(&trainer(2, ONE_GPU));
    assert_eq!((&planned["groups"][0]["role"], &planned["totals"]["gpus"]), (&"worker".into(), &2.into()));
}

#[test]
fn a_path_may_stand_for_each_item() {
    let pool = |name, size| format!("{{name: {name}, size: {size}, pod: {}}}", pod(ONE_GPU));
    let fleet = object("Fleet", &format!("pools: [{}, {}]", pool("a", 1), pool("b", 2)));
    assert_eq!(DECLARED.plan(&fleet)["groups"][1]["role"], "b");
    assert_eq!(rules(&DECLARED.check(&fleet)), ["error capacity/gang-too-large"]);
}

#[test]
fn a_mistake_in_the_declaration_stops_the_run() {
    for (kind, words) in [
        ("apiVersion: example.com, kind: A, groups: [{template: a}]", "a group and a version"),
        ("apiVersion: a/v1, kind: A, groups: []", "at least one group"),
        ("apiVersion: a/v1, kind: A, groups: [{tempalte: a}]", "did you mean `template`"),
        ("apiVersion: a/v1, kind: A, groups: [{template: 'a..b'}]", "a path such as"),
        ("apiVersion: a/v1, kind: A, groups: [{template: 'a[*].b', replicas: 'c[*].d'}]", "up to the last `*`"),
    ] {
        let error = Site::config(&format!("kinds: [{{{kind}}}]")).engine().err().unwrap().to_string();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn an_unknown_kind_gets_warnings_that_say_how_to_declare_it() {
    for (fields, rule) in FAULTS {
        for manifest in [trainer(1, fields), object("Cache", fields)] {
            let checked = SMALL.check(manifest);
            assert_eq!(rules(&checked), [format!("warning {rule}")]);
            checked.says("under `kinds` in the config");
        }
    }
    let planned = plan(&object("Server", &format!("decode: {{replicas: 3, template: {{spec: {}}}}}", pod(ONE_GPU))));
    assert_eq!((&planned["groups"][0]["role"], &planned["totals"]["gpus"]), (&"decode".into(), &3.into()));
}

#[test]
fn a_guess_makes_no_noise() {
    let policy = Site::config("policies: [{name: none, expression: workload.gpus == 0}]");
    for fields in
        [ONE_GPU, "", "volumeMounts: [{name: added, mountPath: /a}]", "livenessProbe: {periodSeconds: 5}", "shards: 4"]
    {
        policy.check(trainer(1, fields)).is_clean();
    }
    check(object("Server", "resources: {limits: {cpu: 1, gpu: 1}}, env: {A: b}, image: {tag: 1}")).is_clean();
    for spec in [
        "resources: {requests: {storage: 1Gi}}",
        "values: {resources: {limits: {cpu: 1}, requests: {cpu: 2}}}",
        "rules: [{containers: [{name: '*', resources: {limits: {memory: '?*'}}}]}]",
    ] {
        assert_eq!(check(object("Other", spec)).is_clean().report.summary.skipped, 1, "{spec}");
    }
}

#[test]
fn a_pod_template_is_checked_though_it_starts_no_pod() {
    let template = |fields| {
        format!("{{apiVersion: v1, kind: PodTemplate, metadata: {{name: a}}, template: {{spec: {}}}}}", pod(fields))
    };
    assert_eq!(check(template(ONE_GPU)).is_clean().report.summary.skipped, 0);
    assert_eq!(plan(&template(ONE_GPU))["totals"]["gpus"], 1);
    assert_eq!(rules(&check(template(FAULTS[1].0))), ["error k8s/request-above-limit"]);
}
