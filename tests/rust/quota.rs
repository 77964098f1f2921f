//! LimitRanges and ResourceQuotas.

use crate::support::{Checked, POD, Site, container, patch, pod, with_spec};
use willrun::{CheckOptions, Severity, Source};

const RESOURCES: &str = "spec.containers[0].resources";
const JOB: &str =
    "{apiVersion: batch/v1, kind: Job, metadata: {name: train}, spec: {template: {spec: {restartPolicy: Never,
    containers: [{name: main, image: 'registry.example/train:1', resources: {requests: {cpu: 4}}}]}}}}";
const GANG: &str =
    "{apiVersion: kubeflow.org/v1, kind: TFJob, metadata: {name: train}, spec: {tfReplicaSpecs: {Worker: {
    replicas: 4, template: {spec: {containers: [{name: tensorflow, image: 'registry.example/train:1',
    resources: {requests: {cpu: 4}}}]}}}}}}";

fn range(item: &str) -> String {
    format!("---\n{{apiVersion: v1, kind: LimitRange, metadata: {{name: sizes}}, spec: {{limits: [{item}]}}}}\n")
}

fn quota(fields: &str) -> String {
    format!("---\n{{apiVersion: v1, kind: ResourceQuota, metadata: {{name: team}}, {fields}}}\n")
}

fn under(cluster: &str, manifest: &str) -> Checked {
    Site::cluster(cluster).check(manifest)
}

fn sized(resources: &str) -> String {
    container(&format!("resources: {resources}"))
}

#[test]
fn defaults_reach_the_plan_and_the_quota() {
    let sizes = range("{type: Container, default: {memory: 8Gi}}");
    assert_eq!(Site::cluster(&sizes).plan(POD)["groups"][0]["requests"]["memory"], "8Gi");
    assert_eq!(Site::cluster(&sizes).plan(&sized("{limits: {memory: 1Gi}}"))["groups"][0]["requests"]["memory"], "1Gi");
    under(&(sizes + &quota("spec: {hard: {limits.memory: 4Gi}}")), POD)
        .gives(&[&format!("error capacity/quota {RESOURCES}")]);
}

#[test]
fn a_default_limit_below_the_request_is_blamed_on_the_limit_range() {
    under(&range("{type: Container, max: {cpu: 2}}"), JOB)
        .gives(&["error capacity/default-limit spec.template.spec.containers[0].resources.requests.cpu"])
        .says("LimitRange `sizes` gives it a limit of 2");
}

#[test]
fn ray_reads_no_default() {
    let ray = "{apiVersion: ray.io/v1, kind: RayCluster, metadata: {name: tune}, spec: {enableInTreeAutoscaling: true,
        workerGroupSpecs: [], headGroupSpec: {template: {spec: {containers: [{name: ray, image: ray}]}}}}}";
    assert_eq!(under(&range("{type: Container, default: {cpu: 2}}"), ray).first().rule, "cpu/undetectable");
}

#[test]
fn bounds_hold_for_containers_and_pods() {
    let faults = [
        ("{type: Container, min: {cpu: 2}}", "{}", "requests.cpu", "demands at least 2"),
        ("{type: Container, max: {cpu: 2}}", "{limits: {cpu: 2001m}}", "limits.cpu", "allows 2 at most"),
        (
            "{type: Container, maxLimitRequestRatio: {cpu: 2}}",
            "{limits: {cpu: 3}}",
            "limits.cpu",
            "2 times the request",
        ),
        ("{type: Container, maxLimitRequestRatio: {cpu: 2}}", "{}", "requests.cpu", "has no limit"),
        ("{type: Pod, max: {cpu: 2}}", "{limits: {cpu: 3}}", "limits.cpu", "for a whole pod"),
    ];
    for (item, resources, path, words) in faults {
        under(&range(item), &sized(resources))
            .gives(&[&format!("error capacity/limit-range {RESOURCES}.{path}")])
            .says(words);
        under(&range(item), &sized("{requests: {cpu: 2}, limits: {cpu: 2}}")).is_clean();
    }
}

#[test]
fn claims_are_bounded_and_counted() {
    let claim = pod("volumes: [{name: scratch, ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce],
        storageClassName: fast, resources: {requests: {storage: 2Ti}}}}}}]");
    let path = "spec.volumes[0].ephemeral.volumeClaimTemplate.spec.resources.requests.storage";
    let of_class =
        |class| quota(&format!("spec: {{hard: {{{class}.storageclass.storage.k8s.io/requests.storage: 1Ti}}}}"));
    under(&range("{type: PersistentVolumeClaim, max: {storage: 1Ti}}"), &claim)
        .gives(&[&format!("error capacity/limit-range {path}")]);
    under(&of_class("fast"), &claim).gives(&[&format!("error capacity/quota {path}")]);
    under(&of_class("slow"), &claim).is_clean();
}

#[test]
fn a_quota_makes_a_value_mandatory_unless_the_pod_is_sized_as_a_whole() {
    let team = quota("spec: {hard: {memory: 64Gi}}");
    under(&team, POD).gives(&[&format!("error capacity/quota-needs-value {RESOURCES}")]);
    under(&team, &sized("{limits: {memory: 1Gi}}")).is_clean();
    under(&team, &pod("resources: {requests: {memory: 1Gi}}")).is_clean();
}

#[test]
fn only_the_keys_that_kubernetes_charges_count() {
    let gpus = sized("{limits: {nvidia.com/gpu: 2, hugepages-2Mi: 4Mi}}");
    for (key, errors) in
        [("requests.nvidia.com/gpu", 1), ("limits.nvidia.com/gpu", 0), ("hugepages-2Mi", 1), ("count/pods", 0)]
    {
        let found = under(&quota(&format!("spec: {{hard: {{{key}: 1}}}}")), &gpus).report.diagnostics;
        assert_eq!(found.iter().filter(|it| it.rule == "capacity/quota").count(), errors, "{key}");
    }
}

#[test]
fn scopes_choose_the_pods() {
    let high = "scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In, values: [high]}]}";
    for (scope, field) in [("scopes: [Terminating]", "activeDeadlineSeconds: 60"), (high, "priorityClassName: high")] {
        let team = quota(&format!("spec: {{hard: {{pods: 0}}, {scope}}}"));
        under(&team, POD).is_clean();
        under(&team, &pod(field)).gives(&["error capacity/quota spec"]);
    }
}

#[test]
fn a_gang_is_an_error_and_partial_progress_a_warning() {
    let team = quota("spec: {hard: {requests.cpu: 12}}");
    under(&team, GANG).gives(&["error capacity/quota spec.tfReplicaSpecs.Worker.replicas"]).says("need 16");
    under(&team, &with_spec(JOB, "parallelism: 4")).gives(&["warning capacity/partial-quota spec.parallelism"]);
    under(&team, &with_spec(JOB, "parallelism: 3")).is_clean();
    under(&quota("spec: {hard: {count/jobs.batch: 0}}"), JOB).gives(&["error capacity/quota kind"]);
}

#[test]
fn what_is_in_use_stops_only_a_bare_pod_and_nothing_that_exists() {
    let team = quota("spec: {hard: {requests.cpu: 64}}, status: {used: {requests.cpu: 64}}");
    assert_eq!(under(&team, POD).first().severity, Severity::Error);
    assert_eq!(under(&team, JOB).first().severity, Severity::Warning);
    for live in [POD, JOB] {
        under(&team, &patch(live, "metadata: {uid: 5a1e, resourceVersion: '7'}")).is_clean();
    }
}

#[test]
fn doubtful_facts_only_warn() {
    let team = quota("spec: {hard: {pods: 0}}");
    under(&team, &patch(POD, "metadata: {namespace: ml}")).gives(&["warning capacity/quota spec"]);
    let files = [Source::new("pod.yaml", POD), Source::new("quota.yaml", &team)];
    let files = files.map(|file| Source { is_discovered: true, ..file });
    let report = Site::default().engine().unwrap().check(&files, &CheckOptions::default());
    assert_eq!((report.summary.errors, report.summary.warnings), (0, 1));

    let rival = range("{type: Container, default: {cpu: 8}}").replace("sizes", "wide");
    assert_eq!(
        under(&(range("{type: Container, default: {cpu: 2}}") + &rival), JOB).first().severity,
        Severity::Warning
    );
}

#[test]
fn a_missing_limit_does_not_hide_a_missing_image() {
    let bare = "{apiVersion: v1, kind: Pod, metadata: {name: train}, spec: {containers: [{name: main}]}}";
    let checked = under(&quota("spec: {hard: {limits.cpu: 4}}"), bare);
    let rules: Vec<_> = checked.report.diagnostics.iter().map(|finding| &finding.rule).collect();
    assert_eq!(rules, ["k8s/invalid-container", "capacity/quota-needs-value"]);
}
