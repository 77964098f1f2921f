use crate::support::{Checked, check, example, patch, plan, with_spec};

fn with(spec: &str) -> String {
    with_spec(&example("jobs/leaderworkerset.yaml"), spec)
}

fn named(length: usize, spec: &str) -> Checked {
    check(patch(&with(spec), &format!("metadata: {{name: {}}}", "a".repeat(length))))
}

#[test]
fn each_group_is_a_leader_and_the_rest_workers() {
    let plan = plan(&with("{replicas: 3, leaderWorkerTemplate: {size: 4, leaderTemplate: null}}"));
    let groups: Vec<_> = plan["groups"]
        .as_array()
        .unwrap()
        .iter()
        .map(|g| format!("{} {} {}", g["role"], g["replicas"], g["chief"]))
        .collect();
    assert_eq!(groups, ["\"leader\" 3 true", "\"worker\" 9 false"]);
    assert_eq!(plan["totals"]["gpus"], 12);
}

#[test]
fn the_name_leaves_room_for_the_revision_label() {
    named(50, "replicas: 10").is_clean();
    named(50, "replicas: 11").gives(&["warning lws/name metadata.name"]).says("49");
    named(52, "replicas: 11").gives(&["warning lws/name metadata.name"]);
    named(53, "replicas: 11").gives(&["error lws/name metadata.name"]).says("49");
    named(52, "leaderWorkerTemplate: {size: 1}").is_clean();
    named(53, "leaderWorkerTemplate: {size: 1}").gives(&["warning lws/name metadata.name"]);
    named(56, "leaderWorkerTemplate: {size: 1}").gives(&["error lws/name metadata.name"]);
}

#[test]
fn the_pods_must_be_countable() {
    check(with("{replicas: 1000000, leaderWorkerTemplate: {size: 2147483647}}"))
        .gives(&["error lws/size spec.leaderWorkerTemplate.size"]);
}

#[test]
fn a_rollout_must_be_able_to_move() {
    let rollout = |fields: &str| check(with(&format!("rolloutStrategy: {{rollingUpdateConfiguration: {{{fields}}}}}")));
    let at = |field: &str| format!("error lws/rollout spec.rolloutStrategy.rollingUpdateConfiguration.{field}");
    for valid in ["maxUnavailable: 50%", "maxUnavailable: 0, maxSurge: 1%", "maxSurge: 100%, partition: 1"] {
        rollout(valid).is_clean();
    }
    for (fields, field) in [
        ("maxUnavailable: 0", "maxUnavailable"),
        ("maxUnavailable: 49%", "maxUnavailable"),
        ("maxUnavailable: '1'", "maxUnavailable"),
        ("maxSurge: 101%", "maxSurge"),
        ("maxSurge: -1", "maxSurge"),
        ("partition: -1", "partition"),
    ] {
        rollout(fields).gives(&[&at(field)]);
    }
    check(with("{replicas: 0, rolloutStrategy: {rollingUpdateConfiguration: {maxUnavailable: 0}}}")).is_clean();
}

#[test]
fn subgroups_divide_the_group() {
    let split = |size, policy: &str| {
        check(with(&format!("leaderWorkerTemplate: {{size: {size}, subGroupPolicy: {{{policy}}}}}")))
    };
    let fault = ["error lws/subgroup spec.leaderWorkerTemplate.subGroupPolicy.subGroupSize"];
    split(9, "subGroupSize: 4").is_clean();
    split(9, "subGroupSize: 4, subGroupPolicyType: LeaderExcluded").is_clean();
    split(8, "subGroupSize: 4, subGroupPolicyType: LeaderExcluded").gives(&fault);
    split(1, "subGroupSize: 2").gives(&fault);
    split(4, "subGroupSize: 0").gives(&fault);
    let annotation = "metadata: {annotations: {leaderworkerset.sigs.k8s.io/subgroup-exclusive-topology: rack}}";
    check(patch(&with("{}"), annotation)).says("there are none");
}

#[test]
fn a_claim_template_is_a_volume_of_the_pods() {
    let mount = "workerTemplate: {spec: {containers: {0: {volumeMounts: [{name: cache, mountPath: /cache}]}}}}";
    let claim =
        "{metadata: {name: cache}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}";
    check(with(&format!("leaderWorkerTemplate: {{{mount}, volumeClaimTemplates: [{claim}]}}"))).is_clean();
    assert_eq!(
        check(with(&format!("leaderWorkerTemplate: {{{mount}, leaderTemplate: null}}"))).report.summary.errors,
        1
    );
}
