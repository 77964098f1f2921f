use super::{check_job, gangs, groups, job, longest_name, named, pod_of};
use crate::support::{Site, check, patch, plan, with_spec};

const WORKERS: &str = "spec.replicatedJobs[1]";

fn with_workers(entry: &str) -> String {
    job("jobset", &format!("{{coordinator: null, replicatedJobs: {{1: {entry}}}}}"))
}

fn with_job(spec: &str) -> String {
    with_workers(&format!("{{template: {{spec: {spec}}}}}"))
}

#[test]
fn an_entry_is_replicas_times_the_pods_of_a_job() {
    assert_eq!(groups(&plan(&job("jobset", "{}"))), ["*driver:1", "workers:4"]);
    assert_eq!(groups(&plan(&with_workers("{replicas: 3}"))), ["driver:1", "workers:12"]);
    assert_eq!(groups(&plan(&with_job("{completions: 2}"))), ["driver:1", "workers:2"]);
    assert_eq!(groups(&plan(&with_job("{completions: null, parallelism: null}"))), ["driver:1", "workers:1"]);
    check(with_workers("{replicas: 536870911}")).is_clean();
    check(with_workers("{replicas: 536870912}")).gives(&[&format!("error jobset/replicas {WORKERS}.replicas")]);
    check(with_workers("{replicas: -1}")).gives(&[&format!("warning jobset/replicas {WORKERS}.replicas")]);
}

#[test]
fn jobs_get_the_defaults_of_a_jobset() {
    assert_eq!(pod_of(&job("jobset", "{}"), "workers")["restartPolicy"], "OnFailure");
    check(with_job("{completions: null, parallelism: null}")).is_clean();
    check(with_job("{completions: null, completionMode: NonIndexed}")).is_clean();
    check(with_job("{completions: null}"))
        .gives(&[&format!("error k8s/invalid-job {WORKERS}.template.spec.completions")]);
    check(with_job("{template: {spec: {restartPolicy: Always}}}"))
        .gives(&[&format!("error k8s/restart-policy {WORKERS}.template.spec.template.spec.restartPolicy")]);
    check(with_job("{template: {spec: null}}"))
        .gives(&[&format!("error jobset/replicas {WORKERS}.template.spec.template.spec")]);
    check(with_workers("{template: {metadata: {labels: {team: a b}}}}"))
        .gives(&[&format!("error label/syntax {WORKERS}.template.metadata.labels.team")]);
}

#[test]
fn dependencies_and_order_stagger_the_gangs() {
    assert_eq!(gangs(&job("jobset", "{}")), ["driver+workers=5"]);
    assert_eq!(gangs(&with_workers("{dependsOn: [{name: driver, status: Complete}]}")), ["driver=1", "workers=4"]);
    assert_eq!(gangs(&job("jobset", "startupPolicy: {startupPolicyOrder: InOrder}")), ["driver=1", "workers=4"]);
    assert_eq!(gangs(&with_job("{completions: 100}")), ["driver=1"]);
}

#[test]
fn the_name_leaves_room_for_the_last_pod() {
    longest_name(check, &with_job("{}"), 45, "error jobset/name");
    longest_name(check, &with_workers("{replicas: 11, template: {spec: {completions: 101}}}"), 42, "error jobset/name");
    let plain = "{template: {spec: {completionMode: NonIndexed}}}";
    longest_name(
        check,
        &with_spec(&with_workers(plain), &format!("replicatedJobs: {{0: {plain}}}")),
        53,
        "error jobset/name",
    );
    check(named(&with_job("{}"), "3d")).gives(&["error jobset/name metadata.name"]);
    check(with_workers("{name: GPU_workers}")).gives(&[&format!("error jobset/name {WORKERS}.name")]);
    check(with_workers("{name: 8gpu}")).is_clean();
    check(with_workers("{groupName: 8gpu}")).gives(&[&format!("error jobset/name {WORKERS}.groupName")]);
}

#[test]
fn an_entry_waits_only_for_earlier_ones() {
    let waits = |entry: u8, other: &str| {
        let manifest =
            job("jobset", &format!("replicatedJobs: {{{entry}: {{dependsOn: [{{name: {other}, status: Ready}}]}}}}"));
        (manifest, format!("jobset/depends-on spec.replicatedJobs[{entry}].dependsOn[0].name"))
    };
    for (entry, other, severity) in
        [(0, "workers", "error"), (0, "driver", "error"), (1, "drivr", "error"), (1, "workers", "warning")]
    {
        let (manifest, finding) = waits(entry, other);
        check(manifest).gives(&[&format!("{severity} {finding}")]);
    }
    check(with_spec(&waits(1, "driver").0, "startupPolicy: {startupPolicyOrder: InOrder}"))
        .gives(&["error jobset/depends-on spec.startupPolicy.startupPolicyOrder"]);
}

#[test]
fn failure_rules_have_names_reasons_and_targets() {
    let with = |rules: &str| {
        check_job("jobset", &format!("failurePolicy: {{rules: [{}]}}", rules.replace('{', "{action: FailJobSet, ")))
    };
    let at = |rule, path: &str| format!("error jobset/{rule} spec.failurePolicy.rules{path}");
    with(&format!("{{name: 'a,b:c_'}}, {{}}, {{name: {}}}", "a".repeat(128))).is_clean();
    for name in ["fail-fast", "1st", "'a:'", &"a".repeat(129)] {
        with(&format!("{{name: {name}}}")).gives(&[&at("failure-rule", "[0].name")]);
    }
    with("{name: a}, {name: a}").gives(&[&at("failure-rule", "[1].name")]);
    with("{}, {name: failurePolicyRule0}").gives(&[&at("failure-rule", "[1].name")]);
    with("{onJobFailureReasons: [PodFailurePolicy, OOMKilled]}")
        .gives(&[&at("failure-rule", "[0].onJobFailureReasons[1]")]);
    with("{targetReplicatedJobs: [worker]}")
        .gives(&[&at("unknown-target", "[0].targetReplicatedJobs[0]")])
        .says("Write `workers`");
}

#[test]
fn in_place_restart_needs_its_gate_and_fitting_jobs() {
    let fitting = "{template: {spec: {backoffLimit: 2147483647, podReplacementPolicy: Failed}}}";
    let manifest = job(
        "jobset",
        &format!(
            "{{failurePolicy: {{restartStrategy: InPlaceRestart}}, replicatedJobs: {{0: {fitting}, 1: {fitting}}}}}"
        ),
    );
    let gate = |severity| format!("{severity} jobset/feature-gate spec.failurePolicy.restartStrategy");
    check(&manifest).gives(&[&gate("warning")]);
    Site::config("featureGates: {jobset: {InPlaceRestart: false}}").check(&manifest).gives(&[&gate("error")]);
    let on = Site::config("featureGates: {jobset: {InPlaceRestart: true}}");
    on.check(&manifest).is_clean();
    for (field, value) in [("backoffLimit", "6"), ("podReplacementPolicy", "null"), ("completions", "8")] {
        on.check(with_spec(&manifest, &format!("replicatedJobs: {{1: {{template: {{spec: {{{field}: {value}}}}}}}}}")))
            .gives(&[&format!("error jobset/restart {WORKERS}.template.spec.{field}")]);
    }
}

#[test]
fn the_coordinator_is_one_of_the_pods() {
    let with = |coordinator| job("jobset", &format!("coordinator: {{replicatedJob: workers, {coordinator}}}"));
    let at = |field| format!("error jobset/coordinator spec.coordinator.{field}");
    check(with("podIndex: 3")).is_clean();
    for (coordinator, field) in [("podIndex: 4", "podIndex"), ("podIndex: -1", "podIndex"), ("jobIndex: 1", "jobIndex")]
    {
        check(with(coordinator)).gives(&[&at(field)]);
    }
    check_job("jobset", "coordinator: {replicatedJob: leader}").gives(&[&at("replicatedJob")]);
    for spec in ["{completionMode: NonIndexed}", "{completions: null, parallelism: null}"] {
        check(with_spec(&with(""), &format!("replicatedJobs: {{1: {{template: {{spec: {spec}}}}}}}")))
            .gives(&[&at("replicatedJob")]);
    }
}

#[test]
fn the_name_counts_twice_in_the_coordinators_address() {
    longest_name(check, &job("jobset", "{}"), 25, "error jobset/coordinator");
    longest_name(check, &job("jobset", "network: {subdomain: net}"), 45, "error jobset/name");
}

#[test]
fn the_manager_is_a_domain_and_a_path() {
    for manager in
        ["queue", "Example.com/queue", "example.com/", "example.com/a b", &format!("example.com/{}", "a".repeat(52))]
    {
        check_job("jobset", &format!("managedBy: {manager}")).gives(&["error jobset/managed-by spec.managedBy"]);
    }
}

fn with_claim(metadata: &str) -> String {
    let mounting = with_job("{template: {spec: {containers: {0: {volumeMounts: [{name: scratch, mountPath: /s}]}}}}}");
    with_spec(
        &mounting,
        &format!(
            "volumeClaimPolicies: [{{templates: [{{metadata: {metadata}, spec: {{accessModes: [ReadWriteMany]}}}}]}}]"
        ),
    )
}

const CLAIM: &str = "error jobset/volume-claim spec.volumeClaimPolicies[0].templates";

#[test]
fn a_claim_template_adds_a_volume() {
    let valid = with_claim("{name: scratch}");
    check(&valid).is_clean();
    assert_eq!(pod_of(&valid, "workers")["volumes"][0]["persistentVolumeClaim"]["claimName"], "scratch-rollout");
    assert!(pod_of(&valid, "driver")["volumes"].is_null());

    check(with_claim("{name: scratch, namespace: ml}")).gives(&[&format!("{CLAIM}[0].metadata.namespace")]);
    for name in ["scratch", "unused", "Bad"] {
        check(with_spec(
            &valid,
            &format!("volumeClaimPolicies: {{0: {{templates: {{1: {{metadata: {{name: {name}}}}}}}}}}}"),
        ))
        .gives(&[&format!("{CLAIM}[1].metadata.name")]);
    }
    check(valid.replace("scratch", &"a".repeat(55))).is_clean();
    check(valid.replace("scratch", &"a".repeat(56))).gives(&[&format!("{CLAIM}[0].metadata.name")]);
    let volume = "{template: {spec: {template: {spec: {volumes: [{name: scratch, emptyDir: {}}]}}}}}";
    check(with_spec(&valid, &format!("replicatedJobs: {{1: {volume}}}")))
        .gives(&[&format!("error jobset/volume-claim {WORKERS}.template.spec.template.spec.volumes[0].name")]);
}

#[test]
fn an_existing_claim_must_match_and_be_retained() {
    let claim = "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: scratch-rollout, namespace: ml},
        spec: {accessModes: [ReadWriteMany]}}";
    let deleting = with_claim("{name: scratch}");
    let retaining = with_spec(&deleting, "volumeClaimPolicies: {0: {retentionPolicy: {whenDeleted: Retain}}}");
    let finding = format!("{CLAIM}[0].metadata.name");
    Site::cluster(claim).check(&retaining).is_clean();
    Site::cluster(claim).check(&deleting).gives(&[&finding]).says("would delete it");
    Site::cluster(&with_spec(claim, "storageClassName: fast")).check(&retaining).gives(&[&finding]).says("differs");
    Site::cluster(&patch(claim, "metadata: {ownerReferences: [{name: rollout}]}")).check(&deleting).is_clean();
}
