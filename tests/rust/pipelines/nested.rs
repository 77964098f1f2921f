use super::{SMALL, each_gives, job, rules};
use crate::support::{Site, check, example, patch, plan};

#[test]
fn a_manifest_in_a_step_is_checked_as_its_own_kind() {
    let text = example("jobs/clusterworkflowtemplate.yaml");
    assert_eq!(plan(&text)["totals"]["gpus"], 2);
    for (valid, wrong, underlined) in
        [("Never", "Always", "Always"), ("image:", "imgae:", "imgae"), ("gpu: 1", "gpu: 0.5", "0.5")]
    {
        let checked = check(text.replace(valid, wrong));
        assert_eq!((checked.report.summary.errors, checked.report.summary.warnings), (1, 0), "{:?}", rules(&checked));
        checked.underlines(underlined);
    }
    check(text.replace("Never", "Always").replace("action: create", "action: patch")).is_clean();
    check(text.replace(", default: \"2\"", "").replace("score:3.0", "{{workflow.name}}")).is_clean();
    assert_eq!(rules(&SMALL.check(text.replace("gpu: 1", "gpu: 4"))), ["error accelerator/exceeds-node"]);
}

/// Fields for the container of the trial.
fn trial(fields: &str) -> String {
    format!("trialTemplate: {{trialSpec: {{spec: {{template: {{spec: {{containers: {{0: {{{fields}}}}}}}}}}}}}}}")
}

#[test]
fn trials_take_turns() {
    assert_eq!(plan(&job("experiment", "parallelTrialCount: null"))["totals"]["gpus"], 3);
    each_gives(
        SMALL,
        "experiment",
        &[
            ("parallelTrialCount: 4", "warning capacity/partial-fit"),
            (&trial("resources: {limits: {nvidia.com/gpu: 4}}"), "error accelerator/exceeds-node"),
            (&trial("image: 'tune:${trialParameters.rate}'"), ""),
        ],
    );
}

#[test]
fn katibs_webhook_is_followed() {
    each_gives(
        Site::default(),
        "experiment",
        &[
            ("{parallelTrialCount: null, maxTrialCount: 2}", "error katib/experiment"),
            ("maxFailedTrialCount: 13", "error katib/experiment"),
            ("parallelTrialCount: 0", "error katib/experiment"),
            ("objective: {type: lowest}", "error katib/experiment"),
            ("objective: {additionalMetricNames: [loss]}", "error katib/experiment"),
            ("algorithm: null", "error katib/experiment"),
            ("algorithm: {algorithmName: annealing}", "warning katib/experiment"),
            ("resumePolicy: Always", "error katib/experiment"),
            ("nasConfig: {}", "error katib/parameter"),
            ("parameters: {0: {parameterType: float}}", "error katib/parameter"),
            ("parameters: {0: {feasibleSpace: {max: null}}}", "error katib/parameter"),
            ("trialTemplate: {primaryContainerName: null}", "error katib/trial-template"),
            ("trialTemplate: {trialSpec: {kind: null}}", "error katib/trial-template"),
            ("trialTemplate: {trialParameters: null}", "error katib/trial-parameter"),
            (&trial("args: [train]"), "error katib/trial-parameter"),
            (&trial("args: ['${trialParameters.rat}']"), "error katib/trial-parameter"),
            (&trial("resources: {limits: {cpu: '${trialParameters.rate}'}}"), "error katib/trial-parameter"),
            (&trial("ports: [{containerPort: '${trialParameters.rate}'}]"), "error katib/trial-parameter"),
            ("trialTemplate: {trialSpec: {metadata: {annotations: {parallelism: '${trialParameters.rate}'}}}}", ""),
            (&trial("comand: [train]"), "error schema/unknown-field"),
        ],
    );
    for name in ["a".repeat(41), "7b".to_owned()] {
        check(patch(&job("experiment", "{}"), &format!("metadata: {{name: {name}}}")))
            .gives(&["error katib/experiment metadata.name"]);
    }
}

#[test]
fn an_appwrapper_is_held_to_its_pod_sets() {
    let other = |sets: &str| {
        let pod = "{spec: {containers: [{name: a, image: 'a:1', resources: {limits: {cpu: 1, nvidia.com/gpu: 4}}}]}}";
        format!(
            "components: [{{template: {{apiVersion: example.com/v1, kind: Fleet, metadata: {{name: a}}, pod: {pod}}}, {sets}}}]"
        )
    };
    each_gives(
        Site::default(),
        "appwrapper",
        &[
            (&other(""), "error appwrapper/pod-sets"),
            (&other("podSets: [{path: template.pod}]"), ""),
            (&other("podSets: [{path: template.spec}]"), "error appwrapper/pod-sets"),
            ("components: {0: {podSets: [{path: template.spec, replicas: 2}]}}", "error appwrapper/pod-sets"),
            ("components: {1: {template: {kind: null}}}", "error appwrapper/component"),
        ],
    );
    each_gives(SMALL, "appwrapper", &[(&other("podSets: [{path: template.pod}]"), "error accelerator/exceeds-node")]);
}

#[test]
fn policies_and_quotas_count_the_inner_pods_once() {
    let wrapper = job("appwrapper", "{}");
    assert_eq!(
        rules(&Site::config("policies: [{name: few, expression: workload.gpus <= 1}]").check(&wrapper)),
        ["error policy/few"]
    );
    let quota =
        "{apiVersion: v1, kind: ResourceQuota, metadata: {name: q, namespace: ml}, spec: {hard: {requests.cpu: 4}}}";
    assert_eq!(rules(&Site::cluster(quota).check(&wrapper)), ["error capacity/quota"]);
}
