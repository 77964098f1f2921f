//! What Kueue's webhook for each kind refuses, and what it leaves alone.

use super::*;
use crate::support::POD;

fn annotated(job: &str, annotations: &str) -> String {
    verdict(&check(patch(job, &format!("metadata: {{annotations: {{{annotations}}}}}"))))
}

#[test]
fn gates_and_elastic_jobs_are_checked() {
    for (annotations, expected) in [
        ("kueue.x-k8s.io/admission-gated-by: 'example.com/a, example.com/b'", ""),
        ("kueue.x-k8s.io/admission-gated-by: 'example.com/a,example.com/a'", "error kueue/job-setting"),
        ("kueue.x-k8s.io/admission-gated-by: approval", "error kueue/job-setting"),
        ("kueue.x-k8s.io/elastic-job: 'true', kueue.x-k8s.io/job-min-parallelism: '2'", "error kueue/job-setting"),
    ] {
        assert_eq!(annotated(&pods(4), annotations), expected, "{annotations}");
    }
}

#[test]
fn a_server_has_no_time_limit_to_get_wrong() {
    check(patch(&queued("deployment"), "metadata: {labels: {kueue.x-k8s.io/max-exec-time-seconds: 1h}}")).is_clean();
}

#[test]
fn a_pod_group_has_a_name_and_a_size() {
    let pod = patch(POD, "metadata: {labels: {kueue.x-k8s.io/queue-name: training}}");
    let member = patch(&pod, "metadata: {labels: {kueue.x-k8s.io/pod-group-name: ranks}}");
    let count = |job, count| annotated(job, &format!("kueue.x-k8s.io/pod-group-total-count: '{count}'"));
    assert_eq!(
        [count(&member, 2), count(&member, 0), count(&pod, 2)],
        ["", "error kueue/pod-group", "error kueue/pod-group"]
    );
}

#[test]
fn a_ray_job_on_a_selected_cluster_is_left_alone() {
    let selecting = with_spec(&queued("rayjob"), "clusterSelector: {ray.io/cluster: shared}");
    let stopped = gpu_queue("stopPolicy: Hold");
    assert_eq!(against(&stopped, &with_spec(&selecting, "rayClusterSpec: null")), "");
    assert!(verdict(&check(selecting)).contains("error ray/queued-job"));
}

#[test]
fn ray_workers_count_as_they_are_written() {
    let cluster =
        queues(&[group(&["pods"], &["a"])], "") + &configuration("resources: {quotaCheckStrategy: IgnoreUndeclared}");
    let has_no_room = |counts: &str| {
        let job = with_spec(&queued("rayjob"), &format!("rayClusterSpec: {{workerGroupSpecs: {{0: {{{counts}}}}}}}"));
        against(&cluster, &job).contains("error kueue/quota")
    };
    assert!(!has_no_room("replicas: null, minReplicas: 20, maxReplicas: 20"));
    assert!(has_no_room("replicas: 20, minReplicas: 1, maxReplicas: 1"));
}

#[test]
fn a_pod_set_has_no_dot_in_its_name() {
    let job = with_spec(&queued("rayjob"), "rayClusterSpec: {workerGroupSpecs: {0: {groupName: g5.large}}}");
    assert_eq!(verdict(&check(job)), "error kueue/job-setting");
}

#[test]
fn spark_is_judged_only_where_its_integration_is_known_to_be_on() {
    let job = with_spec(&queued("sparkapplication"), "dynamicAllocation: {enabled: true}");
    let on = configuration("integrations: {frameworks: [sparkoperator.k8s.io/sparkapplication]}");
    assert_eq!(verdict(&check(&job)), "warning spark/queued");
    assert_eq!(against(&on, &job), "error spark/queued");
}

#[test]
fn a_prebuilt_workload_has_a_queue_of_its_own() {
    let job = patch(JOB, "metadata: {labels: {kueue.x-k8s.io/prebuilt-workload-name: made}}");
    assert_eq!(against(&gpu_queue("stopPolicy: Hold"), &job), "warning kueue/queue");
}

#[test]
fn the_webhook_may_not_see_a_namespace_that_kueue_leaves_out() {
    let selector = configuration("managedJobsNamespaceSelector: {matchLabels: {kubernetes.io/metadata.name: ml}}");
    let pod = "{apiVersion: v1, kind: Pod, spec: {containers: [{name: a, image: a}]}, metadata: {name: a,
        labels: {kueue.x-k8s.io/queue-name: training, kueue.x-k8s.io/pod-group-name: ranks}}}";
    let ray = |spec: &str| with_spec(&queued("rayjob"), spec);
    for (job, rule) in [
        (pod.to_owned(), "kueue/pod-group"),
        (ray("{shutdownAfterJobFinishes: false, ttlSecondsAfterFinished: null}"), "ray/queued-job"),
        (ray("rayClusterSpec: {enableInTreeAutoscaling: true}"), "ray/queued-autoscaling"),
        (ray("rayClusterSpec: {workerGroupSpecs: {0: {groupName: head}}}"), "kueue/job-setting"),
    ] {
        for (namespace, severity) in [("ml", "error"), ("other", "warning")] {
            let found = against(&selector, &patch(&job, &format!("metadata: {{namespace: {namespace}}}")));
            assert!(found.contains(&format!("{severity} {rule}")), "{namespace}, {rule}: {found}");
        }
    }
}

#[test]
fn a_kept_cluster_is_refused_also_where_kuberay_takes_its_time_to_live() {
    let job = with_spec(&queued("rayjob"), "{shutdownAfterJobFinishes: false, ttlSecondsAfterFinished: 60}");
    assert!(verdict(&Site::config("operators: {kuberay: '1.3'}").check(job)).contains("error ray/queued-job"));
}
