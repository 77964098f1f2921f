use super::{spec_of, table};
use crate::support::{check, example, patch};

#[test]
fn jobs() {
    table(
        spec_of("job"),
        &[
            ("backoffLimit: -1", "error invalid-job backoffLimit"),
            ("completions: null", "error invalid-job completions"),
            ("{completions: null, parallelism: null}", ""),
            ("{completionMode: indexed, backoffLimitPerIndex: 1}", "error invalid-job completionMode"),
            ("{backoffLimitPerIndex: 1, maxFailedIndexes: 9}", "error invalid-job maxFailedIndexes"),
            ("managedBy: kueue", "error invalid-job managedBy"),
            ("template: null", "error missing-template spec.template"),
            ("template: {spec: {restartPolicy: null}}", "error restart-policy restartPolicy"),
            ("selector: {matchLabels: {app: a}}", "error invalid-selector spec.selector"),
            ("manualSelector: true", "error invalid-selector spec.selector"),
            ("template: {metadata: {labels: {job-name: other}}}", "error invalid-selector job-name"),
        ],
    );
}

#[test]
fn failure_and_success_policies() {
    table(
        |rule| spec_of("job")(&format!("podFailurePolicy: {{rules: [{{{rule}}}]}}")),
        &[
            ("action: Ignore, onPodConditions: [{type: DisruptionTarget}]", ""),
            ("action: Count", "error invalid-failure-policy rules[0]"),
            ("action: FailIndex, onPodConditions: [{type: A}]", "error invalid-failure-policy action"),
            ("action: Count, onExitCodes: {operator: In, values: [0]}", "error invalid-failure-policy values[0]"),
            (
                "action: Count, onExitCodes: {operator: NotIn, values: [0], containerName: a}",
                "error invalid-failure-policy Name",
            ),
        ],
    );
    table(
        |rule| spec_of("job")(&format!("successPolicy: {{rules: [{{{rule}}}]}}")),
        &[
            ("succeededIndexes: '0,2-4', succeededCount: 4", ""),
            ("succeededIndexes: '0,2-4', succeededCount: 5", "error invalid-success-policy succeededCount"),
            ("succeededIndexes: '0, 1'", "error invalid-success-policy succeededIndexes"),
            ("succeededIndexes: '0-3,3'", "error invalid-success-policy succeededIndexes"),
        ],
    );
}

#[test]
fn a_live_job_is_clean_and_a_copy_of_it_is_not() {
    let labels = "{batch.kubernetes.io/controller-uid: a1, job-name: embed}";
    let added = format!("spec: {{selector: {{matchLabels: {labels}}}, template: {{metadata: {{labels: {labels}}}}}}}");
    let copy = patch(&example("jobs/job.yaml"), &added);
    check(patch(&copy, "metadata: {uid: a1}")).is_clean();
    assert_eq!(check(copy).first().rule, "k8s/invalid-selector");
}

#[test]
fn schedules() {
    let schedule = |text: &str| spec_of("cronjob")(&format!("schedule: '{text}'"));
    table(schedule, &["@hourly", "@every 1h30m", "*/5 1-5 1,15 jan-JUN sun", "0 0 ? * 5/2"].map(|text| (text, "")));
    let refused = ["", "@reboot", "@every 5", "* * * *", "0 0 * * 7", "*/0 * * * *", "5-1 * * * *", "TZ=UTC 0 0 * * *"];
    table(schedule, &refused.map(|text| (text, "error invalid-cron-job schedule")));
}

#[test]
fn cron_jobs() {
    table(
        spec_of("cronjob"),
        &[
            ("timeZone: US/Pacific", ""),
            ("timeZone: Local", "error invalid-cron-job timeZone"),
            ("concurrencyPolicy: forbid", "error invalid-cron-job concurrencyPolicy"),
            ("jobTemplate: {spec: {completionMode: Indexed}}", "error invalid-job completions"),
            ("jobTemplate: {spec: {manualSelector: true}}", "error invalid-selector manualSelector"),
        ],
    );
    check(spec_of("cronjob")("timeZone: New York")).says("Write `America/New_York`");
}

#[test]
fn long_running_kinds() {
    table(
        spec_of("deployment"),
        &[
            ("selector: {matchLabels: {app: other}}", "error invalid-selector template.metadata.labels.app"),
            ("selector: {matchLabels: null}", "error invalid-selector spec.selector"),
            ("minReadySeconds: 600", "error invalid-rollout progressDeadlineSeconds"),
            ("strategy: {type: Recreate}", "error invalid-rollout rollingUpdate"),
            ("strategy: {rollingUpdate: {maxUnavailable: 101%}}", "error invalid-rollout maxUnavailable"),
            ("template: {spec: {restartPolicy: Never}}", "error restart-policy restartPolicy"),
            ("template: {spec: {activeDeadlineSeconds: 1}}", "error invalid-pod-field activeDeadlineSeconds"),
        ],
    );
    table(
        spec_of("daemonset"),
        &[
            ("updateStrategy: {rollingUpdate: {maxSurge: 1}}", "error invalid-rollout maxSurge"),
            ("updateStrategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}", ""),
        ],
    );
    table(
        spec_of("statefulset"),
        &[
            ("podManagementPolicy: parallel", "error invalid-rollout podManagementPolicy"),
            ("template: {spec: {hostname: Replaced_Anyway}}", ""),
            ("volumeClaimTemplates: null", "error unknown-volume volumeMounts[0].name"),
            (
                "volumeClaimTemplates: {0: {spec: {accessModes: [ReadWrite]}}}",
                "error invalid-volume-claim accessModes[0]",
            ),
        ],
    );
}
