//! `examples/policies/`

use crate::support::{POD, Site, container, example, patch, with_spec};

#[track_caller]
fn judges(name: &str, passing: &[String], failing: &[String]) {
    let text = example(&format!("policies/{name}.yaml"));
    let site = if text.contains("apiVersion") { Site::cluster(&text) } else { Site::config(&text) };
    for (jobs, errors) in [(passing, 0), (failing, 1)] {
        for job in jobs {
            let found = site.check(job).report.diagnostics;
            let breaches: Vec<_> = found.iter().filter(|finding| finding.rule.starts_with("policy/")).collect();
            assert_eq!(breaches.len(), errors, "{found:?}\n{job}");
            assert!(breaches.iter().all(|it| it.severity.name() == "error" && !it.message.contains("no value")));
        }
    }
}

fn images<const N: usize>(images: [&str; N]) -> [String; N] {
    images.map(|image| container(&format!("image: '{image}'")))
}

#[test]
fn a_gpu_ceiling_counts_what_an_autoscaler_may_add() {
    let ray = |most: u32| {
        let gpu = "{containers: {0: {resources: {limits: {nvidia.com/gpu: 1}}}}}";
        let group = format!("{{maxReplicas: {most}, template: {{spec: {gpu}}}}}");
        with_spec(
            &example("jobs/raycluster.yaml"),
            &format!("{{enableInTreeAutoscaling: true, workerGroupSpecs: {{0: {group}}}}}"),
        )
    };
    judges("gpu-ceiling", &[ray(64), POD.to_owned()], &[ray(65)]);
}

#[test]
fn required_labels_must_have_values() {
    let labelled = |labels: &str| patch(POD, &format!("metadata: {{labels: {{{labels}}}}}"));
    judges("required-labels", &[labelled("team: a, project: b")], &[POD.to_owned(), labelled("team: a, project: ''")]);
}

#[test]
fn a_registry_is_matched_whole() {
    let failing = images(["busybox:1", "registry.example.evil.test/a:1", "nvcr.io/other/a:1"]);
    judges("allowed-registries", &images(["registry.example/a:1", "nvcr.io/nvidia/pytorch:25.01-py3"]), &failing);
}

#[test]
fn an_image_with_no_tag_is_latest() {
    judges(
        "no-latest-tag",
        &images(["a:1", "host:5000/a:1", "a:latest@sha256:00"]),
        &images(["a", "a:latest", "host:5000/a"]),
    );
}

#[test]
fn a_queue_is_kueues_or_volcanos() {
    let (job, volcano) = (example("jobs/pytorchjob.yaml"), example("jobs/volcanojob.yaml"));
    let queued = patch(&job, "metadata: {labels: {kueue.x-k8s.io/queue-name: a}}");
    judges(
        "required-queue",
        &[POD.to_owned(), queued, with_spec(&volcano, "queue: a")],
        &[job, example("jobs/jobset.yaml")],
    );
}

#[test]
fn the_admission_policy_reads_its_parameters() {
    let job = |seconds: &str| with_spec(&example("jobs/job.yaml"), &format!("activeDeadlineSeconds: {seconds}"));
    judges("admission-policy", &[job("86400"), POD.to_owned()], &[job("86401"), job("null")]);
}
