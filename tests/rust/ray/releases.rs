//! What depends on the installed release of KubeRay, or on the image's release of Ray.

use super::*;
use crate::support::patch;

fn errors(site: Site, manifest: &str) -> Vec<String> {
    let found = site.check(manifest).report.diagnostics.into_iter().filter(|it| it.severity.name() == "error");
    found.map(|it| it.rule).filter(|rule| rule != "ray/missing-start-params").collect()
}

#[test]
fn an_older_release_accepts_what_a_later_one_refuses() {
    let of_service = |fields: &str| manifest("rayservice", &format!("rayClusterConfig: {{{}}}", head(fields)));
    let selecting = "clusterSelector: {ray.io/cluster: a}, rayClusterSpec: null, backoffLimit: 1";
    let long_name = format!("metadata: {{name: {}}}", "a".repeat(50));
    for (first, rule, manifest) in [
        (3, "head-service", of_service("headService: {metadata: {name: chat}}")),
        (3, "fault-tolerance", manifest("raycluster", &head_env("RAY_REDIS_ADDRESS", "redis:6379"))),
        (4, "job-lifetime", manifest("rayjob", "ttlSecondsAfterFinished: 60, shutdownAfterJobFinishes: false")),
        (4, "name", patch(&manifest("rayjob", ""), &long_name)),
        (4, "submission-mode", manifest("rayjob", "submissionMode: InteractiveMode, backoffLimit: 1")),
        (5, "labels-param", manifest("raycluster", &head("rayStartParams: {labels: a=b}"))),
        (6, "replicas", manifest("raycluster", &worker("minReplicas: 3, maxReplicas: 2"))),
        (6, "cluster-selector", manifest("rayjob", selecting)),
    ] {
        let pinned = |minor| errors(Site::config(&format!("operators: {{kuberay: 'v1.{minor}.2'}}")), &manifest);
        assert_eq!((pinned(first - 1), pinned(first)), (vec![], vec![format!("ray/{rule}")]));
        check(&manifest).says(&format!("by KubeRay 1.7; releases before 1.{first}")).says("`operators.kuberay`");
    }
}

#[test]
fn a_dot_in_a_name_fails_in_every_release() {
    let job = patch(&manifest("rayjob", ""), "metadata: {name: llama-3.1}");
    assert_eq!(errors(Site::config("operators: {kuberay: '1.2'}"), &job), ["ray/name"]);
}

#[test]
fn the_config_outranks_a_snapshot() {
    let job = manifest("rayjob", "ttlSecondsAfterFinished: 60, shutdownAfterJobFinishes: false");
    let old = Site::cluster("{apiVersion: willrun/v1, kind: ClusterFacts, operators: {kuberay: '1.3'}}");
    assert!(errors(old, &job).is_empty());
    assert_eq!(errors(Site { config: Some("operators: {kuberay: 1.10}"), ..old }, &job), ["ray/job-lifetime"]);
    for (config, words) in [("operators: {kubray: '1.3'}", "`kuberay`"), ("operators: {kuberay: latest}", "a version")]
    {
        assert!(Site::config(config).engine().err().unwrap().to_string().contains(words), "{config}");
    }
}

#[test]
fn a_newer_ray_may_have_an_option_that_looks_like_a_typo() {
    let with = |option: &str| {
        let image = ray("image: 'rayproject/ray:2.99.0'");
        format!("{}, {}", head(&format!("rayStartParams: {{{option}: '1'}}, {image}")), worker(&image))
    };
    expect(
        "raycluster",
        &[
            (with("num-tpus"), "warning ray/unknown-param num-tpus"),
            (with("num_gpus"), "error ray/unknown-param num_gpus"),
        ],
    );
}

#[test]
fn a_job_that_exists_already_needs_no_entrypoint() {
    let spec = "clusterSelector: {ray.io/cluster: a}, rayClusterSpec: null, entrypoint: null, jobId: tune";
    expect("rayjob", &[(spec, "warning ray/entrypoint entrypoint")]);
}

#[test]
fn a_crd_among_the_files_is_about_to_be_installed() {
    let crd = |plural: &str, group: &str, kind: &str, version: &str| {
        format!(
            "{{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {{name: {plural}.{group}}},
              spec: {{group: {group}, names: {{kind: {kind}}}, versions: [{{name: {version}}}]}}}}"
        )
    };
    let kuberay = |version| crd("rayclusters", "ray.io", "RayCluster", version);
    for (installed, beside, rule) in [
        (kuberay("v1"), crd("certificates", "cert-manager.io", "Certificate", "v1"), "ray/cert-manager"),
        (kuberay("v1alpha1"), kuberay("v1"), "operator/version-not-installed"),
    ] {
        let list = format!("{{apiVersion: v1, kind: List, items: [{installed}]}}");
        let (site, cluster) = (
            Site { config: Some(ALL_GATES), ..Site::cluster(&list) },
            manifest("raycluster", "tlsOptions: {enabled: true}"),
        );
        assert_eq!(errors(site, &cluster), [rule]);
        assert!(errors(site, &format!("{cluster}\n---\n{beside}")).is_empty(), "{rule}");
    }
}

#[test]
fn a_head_service_may_start_with_a_digit_from_kubernetes_1_36() {
    let cluster = manifest("raycluster", &head("headService: {metadata: {name: 7b}}"));
    assert_eq!(errors(Site::version("1.35"), &cluster), ["ray/head-service"]);
    assert!(errors(Site::version("1.36"), &cluster).is_empty());
}
