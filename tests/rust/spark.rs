use crate::support::{Site, check, example, patch, plan, with_spec};
use serde_json::{Value, json};

fn with(spec: &str) -> String {
    with_spec(&example("jobs/sparkapplication.yaml"), spec)
}

fn executors(spec: &str) -> Value {
    plan(&with(spec))["groups"][1].clone()
}

#[test]
fn memory_is_the_heap_and_its_overhead() {
    for (spec, memory) in [
        ("{type: Scala, executor: {memory: 4g}}", "4505Mi"),
        ("{type: Python, executor: {memory: 4G}}", "5734Mi"),
        ("{type: Scala, executor: {memory: null}}", "1408Mi"),
        ("{executor: {memory: 512m, memoryOverhead: '512'}}", "1Gi"),
        ("{memoryOverheadFactor: '0.5', executor: {memory: 2gb}}", "3Gi"),
        (
            "{executor: {memory: null}, sparkConf: {spark.executor.memory: 1g, spark.executor.memoryOverhead: 1g}}",
            "2Gi",
        ),
        ("{executor: {memory: 1g, memoryOverhead: 1g}, sparkConf: {spark.executor.pyspark.memory: 1g}}", "3Gi"),
        ("{executor: {memory: 1g, memoryOverhead: 1g}, sparkConf: {spark.memory.offHeap.size: 2g}}", "2Gi"),
        (
            "{executor: {memory: 1g, memoryOverhead: 1g}, sparkConf: {spark.memory.offHeap.size: 2g, spark.memory.offHeap.enabled: 'true'}}",
            "4Gi",
        ),
    ] {
        assert_eq!(executors(spec)["requests"]["memory"], memory, "{spec}");
    }
}

#[test]
fn cpus_gpus_and_sidecars_are_requested() {
    let sidecar = "{name: logs, image: logs, resources: {requests: {cpu: 100m}}}";
    let spec =
        format!("executor: {{coreRequest: 1500m, gpu: {{name: nvidia.com/gpu, quantity: 2}}, sidecars: [{sidecar}]}}");
    assert_eq!(executors(&spec)["requests"], json!({"cpu": "1600m", "memory": "11468Mi", "nvidia.com/gpu": "2"}));
    assert_eq!(executors("executor: {coreLimit: '2'}")["qos"], "Guaranteed");
}

#[test]
fn dynamic_allocation_starts_with_the_largest_count() {
    let group = executors("dynamicAllocation: {enabled: true, minExecutors: 2, initialExecutors: 6, maxExecutors: 9}");
    assert_eq!([&group["minReplicas"], &group["replicas"], &group["maxReplicas"]], [2, 6, 9]);
    assert_eq!(executors("{executor: {instances: null}, sparkConf: {spark.executor.instances: '7'}}")["replicas"], 7);
}

#[test]
fn sizes_are_the_jvms() {
    for (size, meant) in [("4Gi", "4g"), ("512Mi", "512m"), ("1.5g", "1536m"), ("4 GB", "4g")] {
        let checked = check(with(&format!("driver: {{memory: {size}}}")));
        let fixed = checked.gives(&["error spark/memory spec.driver.memory"]).fixed();
        assert!(fixed.contains(&format!(r#""memory": "{meant}""#)), "{fixed}");
    }
    check(with("executor: {memory: 449m}")).says("450Mi");
    check(with("{executor: {memory: 256m}, sparkConf: {spark.testing.reservedMemory: '1'}}")).is_clean();
    check(with("executor: {memory: '4096'}")).says("4Ki");
    check(with("driver: {memory: '4096'}")).is_clean();
    check(with("memoryOverheadFactor: 20%")).gives(&["error spark/memory spec.memoryOverheadFactor"]);
}

#[test]
fn limits_are_at_least_the_requests() {
    check(with("driver: {coreLimit: 500m}"))
        .gives(&["error spark/limit spec.driver.coreLimit"])
        .says("requests 1 CPUs");
    check(with("driver: {coreRequest: one}")).gives(&["error spark/limit spec.driver.coreRequest"]);
    check(with("driver: {memoryLimit: 2g}")).gives(&["error spark/limit spec.driver.memoryLimit"]).says("2867Mi");
    check(with("driver: {memoryLimit: 3Gi}")).is_clean();
}

#[test]
fn pod_rules_point_at_the_roles_own_fields() {
    check(with("executor: {labels: {team: a b}}")).gives(&["error label/syntax spec.executor.labels.team"]);
    check(with("nodeSelector: {pool: a b}")).gives(&["error label/syntax spec.nodeSelector.pool"]);
    assert_eq!(check(with("driver: {serviceAccount: Spark_Jobs}")).first().path, "spec.driver.serviceAccount");
}

#[test]
fn a_sidecar_has_only_the_volumes_that_its_role_mounts() {
    let mount = "volumeMounts: [{name: data, mountPath: /data}]";
    let spec = |own: &str| {
        format!(
            "{{volumes: [{{name: data, emptyDir: {{}}}}], driver: {{sidecars: [{{name: a, image: a, {mount}}}], {own}}}}}"
        )
    };
    check(with(&spec(mount))).is_clean();
    assert_eq!(check(with(&spec(""))).first().path, "spec.driver.sidecars[0].volumeMounts[0].name");
}

#[test]
fn the_operator_keeps_some_settings_to_itself() {
    let conf = |key: &str, value: &str| check(with(&format!("sparkConf: {{spark.{key}: {value}}}")));
    for key in [
        "master",
        "kubernetes.driver.master",
        "kubernetes.container.image",
        "kubernetes.authenticate.oauthTokenFile",
        "kubernetes.authenticate.executor.serviceAccountName",
        "kubernetes.namespace",
    ] {
        conf(key, "other").gives(&[&format!("error spark/reserved-conf spec.sparkConf[spark.{key}]")]);
    }
    conf("kubernetes.namespace", "ml").is_clean();
    conf("kubernetes.container.image.pullPolicy", "Always").is_clean();
}

#[test]
fn a_template_needs_spark_3_and_ingresses_differ() {
    check(with("{sparkVersion: 2.4.8, driver: {template: {spec: {}}}}"))
        .gives(&["error spark/pod-options spec.sparkVersion"]);
    let ingress = |url: &str| format!("{{servicePort: 80, servicePortName: ui, ingressURLFormat: {url}}}");
    check(with(&format!("driverIngressOptions: [{}, {}]", ingress("a"), ingress("b"))))
        .gives(&["error spark/ingress spec.driverIngressOptions[1].servicePort"]);
}

#[test]
fn a_scheduled_application_is_checked_like_one_that_runs_now() {
    let scheduled = |overlay: &str| check(patch(&example("jobs/scheduledsparkapplication.yaml"), overlay));
    scheduled("spec: {template: {driver: {memory: 2Gi}}}").gives(&["error spark/memory spec.template.driver.memory"]);
    scheduled(&format!("metadata: {{name: {}}}", "a".repeat(43))).is_clean();
    scheduled(&format!("metadata: {{name: {}}}", "a".repeat(44))).gives(&["error spark/name metadata.name"]);
    scheduled("spec: {schedule: 0 25 * * *}").gives(&["error spark/schedule spec.schedule"]);
    scheduled("spec: {schedule: '@every 5m', timeZone: Europe/Oslo}").is_clean();
}

#[test]
fn an_older_operator_takes_any_spark_setting() {
    let application = with("sparkConf: {spark.kubernetes.container.image: 'spark:4'}");
    let counts = |release| {
        let summary =
            Site::config(&format!("operators: {{spark-operator: '{release}'}}")).check(&application).report.summary;
        (summary.errors, summary.warnings)
    };
    assert_eq!([counts("2.4"), counts("2.5"), counts("2.6")], [(0, 0), (0, 1), (1, 0)]);
}
