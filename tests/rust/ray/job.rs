//! RayJob and RayCronJob.

use super::{both, expect, head, pod, ray};

const SELECTED: &str = "clusterSelector: {ray.io/cluster: workbench}, rayClusterSpec: null";

fn in_cluster(fields: impl AsRef<str>) -> String {
    format!("rayClusterSpec: {{{}}}", fields.as_ref())
}

/// Each rule is `policy status ttl`.
fn rules(rules: &[&str]) -> String {
    let rule = |rule: &&str| {
        let words: Vec<_> = rule.split(' ').collect();
        format!("{{policy: {}, condition: {{jobStatus: {}, ttlSeconds: {}}}}}", words[0], words[1], words[2])
    };
    let rules: Vec<_> = rules.iter().map(rule).collect();
    format!("shutdownAfterJobFinishes: false, deletionStrategy: {{deletionRules: [{}]}}", rules.join(", "))
}

fn outcomes(on_success: &str) -> String {
    format!("deletionStrategy: {{onSuccess: {{policy: {on_success}}}, onFailure: {{policy: DeleteSelf}}}}")
}

#[test]
fn lifetime() {
    expect(
        "rayjob",
        &[
            ("shutdownAfterJobFinishes: null, suspend: true", "error ray/job-lifetime spec.suspend"),
            ("shutdownAfterJobFinishes: null, ttlSecondsAfterFinished: 0", ""),
            (
                "shutdownAfterJobFinishes: 'true', ttlSecondsAfterFinished: 5",
                "error schema/wrong-type shutdownAfterJobFinishes",
            ),
            ("ttlSecondsAfterFinished: -1", "error ray/job-lifetime ttlSecondsAfterFinished"),
            ("backoffLimit: -1", "error ray/job-lifetime backoffLimit"),
            ("activeDeadlineSeconds: 0", "error ray/job-lifetime activeDeadlineSeconds"),
        ],
    );
}

#[test]
fn its_cluster() {
    expect(
        "rayjob",
        &[
            ("rayClusterSpec: null, clusterSelector: {}".to_owned(), "error ray/missing-cluster spec.rayClusterSpec"),
            ("clusterSelector: {ray.io/cluster: ''}".to_owned(), "error ray/missing-cluster [ray.io/cluster]"),
            ("clusterSelector: {ray.io/cluster: a}".to_owned(), "warning ray/cluster-selector spec.rayClusterSpec"),
            (both(SELECTED, "suspend: true, shutdownAfterJobFinishes: false"), "error ray/cluster-selector suspend"),
            (both(SELECTED, "submissionMode: SidecarMode"), "error ray/cluster-selector submissionMode"),
            (both(SELECTED, "backoffLimit: 0"), ""),
        ],
    );
}

#[test]
fn submission() {
    let sidecar = "submissionMode: SidecarMode";
    let own_command =
        "submitterPodTemplate: {spec: {restartPolicy: Never, containers: [{name: a, image: a, command: [a]}]}}";
    expect(
        "rayjob",
        &[
            ("submissionMode: InteractiveMode, backoffLimit: 1".to_owned(), "error ray/submission-mode backoffLimit"),
            (both(sidecar, "submitterConfig: {}"), "error ray/submission-mode submitterConfig"),
            (both(sidecar, in_cluster(head(&pod("restartPolicy: Always")))), "error ray/submission-mode restartPolicy"),
            (both(sidecar, in_cluster(head(&ray("name: ray-job-submitter")))), "error ray/reserved-name name"),
            (both(sidecar, "entrypoint: ' '"), "error ray/entrypoint entrypoint"),
            ("entrypoint: null".to_owned(), "error ray/entrypoint spec.entrypoint"),
            (both("entrypoint: null", own_command), ""),
            ("entrypoint: null, submissionMode: InteractiveMode".to_owned(), ""),
            (both("metadata: {a: b}", in_cluster("rayVersion: 2.5.1")), "error ray/old-version rayVersion"),
            (both("metadata: {a: b}", in_cluster("rayVersion: nightly")), "error ray/old-version rayVersion"),
            (both("metadata: {a: b}", in_cluster("rayVersion: null")), ""),
            (both("metadata: {a: b}, submissionMode: HTTPMode", in_cluster("rayVersion: nightly")), ""),
        ],
    );
}

#[test]
fn the_runtime_environment_is_a_yaml_map() {
    let refused = "error ray/embedded-yaml runtimeEnvYAML";
    expect(
        "rayjob",
        &[
            (r#"runtimeEnvYAML: "- torch""#, refused),
            (r#"runtimeEnvYAML: "pip:\n\t- torch""#, refused),
            (r#"runtimeEnvYAML: "pip: [a]\npip: [b]""#, ""),
            (r#"runtimeEnvYAML: '{"pip": ["torch"]}'"#, ""),
            ("runtimeEnvYAML: '# nothing yet'", ""),
            ("runtimeEnvYAML: ''", ""),
        ],
    );
}

#[test]
fn the_form_of_a_deletion_strategy() {
    let with_condition = |fields: &str| rules(&["DeleteSelf FAILED 0"]).replace("jobStatus: FAILED", fields);
    expect(
        "rayjob",
        &[
            ("deletionStrategy: {}".to_owned(), "error ray/deletion-strategy onSuccess"),
            (outcomes("null"), "error ray/deletion-strategy onSuccess.policy"),
            (
                rules(&["DeleteSelf FAILED 0"]).replace("{deletionRules", "{onFailure: {}, deletionRules"),
                "error ray/deletion-strategy onFailure",
            ),
            (rules(&[]), "error schema/out-of-range deletionRules"),
            (with_condition("jobStatus: null"), "error ray/deletion-strategy condition"),
            (with_condition("jobStatus: FAILED, jobDeploymentStatus: Failed"), "error ray/deletion-strategy condition"),
            (with_condition("jobDeploymentStatus: Failed"), ""),
        ],
    );
}

#[test]
fn what_may_be_deleted_and_when() {
    let autoscaled = in_cluster("enableInTreeAutoscaling: true");
    expect(
        "rayjob",
        &[
            (outcomes("DeleteNone"), "error ray/deletion-strategy onSuccess.policy"),
            (both(outcomes("DeleteCluster"), SELECTED), "error ray/deletion-strategy onSuccess.policy"),
            (both(outcomes("DeleteWorkers"), &autoscaled), "error ray/deletion-strategy onSuccess.policy"),
            (both(rules(&["DeleteWorkers FAILED 0"]), &autoscaled), "error ray/deletion-strategy [0].policy"),
            (rules(&["DeleteSelf FAILED 0"]).replace("false", "true"), "error ray/deletion-strategy deletionRules"),
            (rules(&["DeleteSelf FAILED 1", "DeleteSelf FAILED 2"]), "error ray/deletion-strategy deletionRules[1]"),
            (
                rules(&["DeleteSelf FAILED 5", "DeleteWorkers FAILED 9"]),
                "error ray/deletion-strategy [0].condition.ttlSeconds",
            ),
            (rules(&["DeleteSelf FAILED 5", "DeleteWorkers SUCCEEDED 9", "DeleteNone FAILED 1"]), ""),
            (rules(&["DeleteSelf FAILED 9", "DeleteCluster FAILED 9", "DeleteWorkers FAILED 1"]), ""),
        ],
    );
}

#[test]
fn a_cron_job_has_a_schedule_and_a_job() {
    expect(
        "raycronjob",
        &[
            ("schedule: '@every 90m', timeZone: Local", ""),
            ("schedule: 'CRON_TZ=UTC 0 3 * * *'", "error ray/schedule spec.schedule"),
            ("schedule: '0 25 * * *'", "error ray/schedule spec.schedule"),
            ("timeZone: Lisbon", "error ray/schedule spec.timeZone"),
            ("jobTemplate: {backoffLimit: -1}", "error ray/job-lifetime spec.jobTemplate.backoffLimit"),
        ],
    );
}
