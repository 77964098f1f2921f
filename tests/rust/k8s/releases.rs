//! What differs between releases and feature gates.

use super::spec_of;
use crate::support::{Site, container, pod};

#[test]
fn a_refusal_that_a_gate_lifts_is_a_warning_until_the_site_says() {
    let manifest = container("env: [{name: 1ST}]");
    let with_gate = |state: &str| {
        let config = format!("featureGates: {{kubernetes: {{RelaxedEnvironmentVariableValidation: {state}}}}}");
        Site { config: Some(&config), ..Site::version("1.31") }.check(&manifest)
    };
    Site::version("1.31").check(&manifest).gives(&["warning k8s/invalid-env spec.containers[0].env[0].name"]);
    with_gate("false").gives(&["error k8s/invalid-env spec.containers[0].env[0].name"]);
    with_gate("true").is_clean();
    Site::version("1.32").check(&manifest).is_clean();
}

#[test]
fn a_containers_restart_policy_is_refused_then_dropped_then_checked() {
    let (valid, path) = (container("restartPolicy: Never"), "spec.containers[0].restartPolicy");
    Site::version("1.33").check(&valid).gives(&[&format!("error k8s/restart-policy {path}")]);
    Site::version("1.34").check(&valid).gives(&[&format!("warning k8s/dropped-field {path}")]);
    Site::version("1.35").check(&valid).is_clean();
    Site::version("1.35")
        .check(container("restartPolicy: never"))
        .gives(&[&format!("error k8s/restart-policy {path}")]);
}

#[test]
fn a_dropped_field_is_checked_only_once_it_is_kept() {
    let manifest = pod("resourceClaims: [{name: gpu}]");
    Site::version("1.33").check(&manifest).gives(&["warning k8s/dropped-field spec.resourceClaims"]);
    Site::version("1.34").check(&manifest).gives(&["error k8s/invalid-resource-claim spec.resourceClaims[0]"]);
}

#[test]
fn an_old_server_checks_a_stateful_sets_labels_and_a_cron_jobs_manager_at_once() {
    let old = Site::version("1.31");
    old.check(spec_of("statefulset")("template: {metadata: {labels: {a: a b}}}")).says("refuses the StatefulSet");
    old.check(spec_of("cronjob")("jobTemplate: {spec: {managedBy: queue}}")).gives(&[
        "warning k8s/dropped-field spec.jobTemplate.spec.managedBy",
        "error k8s/invalid-job spec.jobTemplate.spec.managedBy",
    ]);
}

/// The worst finding of the `k8s` family in each release, as `error`, `warning` or `-`.
fn by_release(manifest: &str, releases: &[&str]) -> String {
    let worst = |release: &&str| {
        let found = Site::version(release).check(manifest).report.diagnostics;
        let severities = found.iter().filter(|it| it.rule.starts_with("k8s/")).map(|it| it.severity);
        severities.max().map_or("-", |severity| severity.name())
    };
    releases.iter().map(worst).collect::<Vec<_>>().join(" ")
}

#[test]
fn gates_follow_the_release() {
    let rules =
        |action| format!("restartPolicyRules: [{{action: {action}, exitCodes: {{operator: In, values: [1]}}}}]");
    let init = |fields: &str| pod(&format!("initContainers: [{{name: init, image: 'a:1', {fields}}}]"));
    let projected = |source| pod(&format!("volumes: [{{name: v, projected: {{sources: [{{{source}}}]}}}}]"));
    let stateful = |strategy| spec_of("statefulset")(&format!("updateStrategy: {{{strategy}}}"));
    let resize = "resizePolicy: [{resourceName: cpu, restartPolicy: RestartContainer}]";
    for (manifest, expected) in [
        ("{apiVersion: v1, kind: Service, metadata: {name: 8b}, spec: {ports: [{port: 80}]}}".into(), "warning - -"),
        (pod("hostAliases: [{ip: 10.0.0.01}]"), "warning error error"),
        (pod("dnsConfig: {nameservers: ['::ffff:10.0.0.1']}"), "warning error error"),
        (pod("hostAliases: [{ip: '2001:DB8::1'}]"), "warning warning warning"),
        (container(&format!("{{restartPolicy: Never, {}}}", rules("RestartAllContainers"))), "warning - -"),
        (init(&format!("restartPolicy: Always, {}", rules("Restart"))), "warning - -"),
        (init(&rules("Restart")), "error error error"),
        (init(resize).replace("Never", "OnFailure"), "- error error"),
        (init("lifecycle: {stopSignal: SIGINT}"), "warning warning warning"),
        (projected("clusterTrustBundle: {name: a, path: a}"), "warning warning -"),
        (projected("podCertificate: {signerName: a.b/c, keyType: ED25519, keyPath: a}"), "warning warning -"),
        (projected("podCertificate: {signerName: a.b/c, keyType: RSA, keyPath: a}"), "warning warning error"),
        (pod("securityContext: {seLinuxChangePolicy: MountOption}"), "warning warning -"),
        (stateful("rollingUpdate: {maxUnavailable: 2}"), "warning warning -"),
        (stateful("type: Recreate"), "error error warning"),
        (pod("volumes: [{name: v, emptyDir: {mode: 511}}]"), "- - warning"),
        (pod("schedulingGroup: {podGroupName: a}"), "- warning warning"),
    ] {
        assert_eq!(by_release(&manifest, &["1.35", "1.36", "1.37"]), expected, "{manifest}");
    }
    let service = "{apiVersion: v1, kind: Service, metadata: {name: 8b}, spec: {ports: [{port: 80}]}}";
    assert_eq!(by_release(service, &["1.33", "1.34"]), "error warning");
}

#[test]
fn an_alpha_field_is_held_to_its_own_releases_checks() {
    let with_gate = |gate: &str, release, manifest: String| {
        let config = format!("featureGates: {{kubernetes: {{{gate}: true}}}}");
        Site { config: Some(&config), ..Site::version(release) }.check(manifest).report.summary.errors
    };
    let windows = || pod("{os: {name: windows}, resources: {limits: {cpu: 2}}}");
    assert_eq!(["1.33", "1.34"].map(|it| with_gate("PodLevelResources", it, windows())), [0, 1]);
    let rule = "{action: Restart, exitCodes: {operator: In, values: [1]}}";
    let init = pod(&format!("initContainers: [{{name: init, image: 'a:1', restartPolicyRules: [{rule}]}}]"));
    assert_eq!(with_gate("ContainerRestartRules", "1.34", init), 0);
    let toleration = |value| pod(&format!("tolerations: [{{key: a, operator: Gt, value: '{value}'}}]"));
    assert_eq!(["7", "07"].map(|it| with_gate("TaintTolerationComparisonOperators", "1.35", toleration(it))), [0, 1]);
}

#[test]
fn pod_security_is_that_of_the_release_or_of_an_older_pin() {
    let errors = |level: &str, pin: &str, release, spec: &str| {
        let prefix = "pod-security.kubernetes.io/enforce";
        let labels = format!("{{{prefix}: {level}, {prefix}-version: {pin}}}");
        let namespace = format!("{{apiVersion: v1, kind: Namespace, metadata: {{name: ml, labels: {labels}}}}}");
        let job = format!(
            "{{apiVersion: batch/v1, kind: Job, metadata: {{name: a, namespace: ml}}, spec: {{template: {{spec:
              {{restartPolicy: Never, {spec}}}}}}}}}"
        );
        let found = Site { cluster: Some(&namespace), ..Site::version(release) }.check(job).report.diagnostics;
        found.iter().filter(|it| it.rule == "k8s/pod-security" && it.severity.name() == "error").count()
    };
    let main = |fields: &str| format!("containers: [{{name: main, image: 'a:1', {fields}}}]");
    let sysctl = |name| format!("securityContext: {{sysctls: [{{name: {name}, value: '1'}}]}}, {}", main(""));
    let probe = main("livenessProbe: {tcpSocket: {host: db, port: 80}}");
    let unmasked = format!("hostUsers: false, {}", main("securityContext: {procMount: Unmasked}"));
    for (level, pin, release, spec, expected) in [
        ("baseline", "latest", "1.34", probe.clone(), 1),
        ("baseline", "v1.33", "1.34", probe.clone(), 0),
        ("baseline", "v1.34", "1.33", probe, 0),
        ("baseline", "latest", "1.37", sysctl("net.core.somaxconn"), 1),
        ("baseline", "latest", "1.36", sysctl("net.ipv4.tcp_notsent_lowat"), 1),
        ("baseline", "latest", "1.37", sysctl("net.ipv4.tcp_notsent_lowat"), 0),
        ("baseline", "latest", "1.34", main("securityContext: {seLinuxOptions: {type: spc_t, level: s0}}"), 1),
        ("baseline", "latest", "1.35", unmasked.clone(), 0),
        ("baseline", "v1.34", "1.35", unmasked.clone(), 1),
        ("restricted", "latest", "1.35", unmasked, 1),
        ("restricted", "latest", "1.34", main("securityContext: {runAsNonRoot: false}"), 1),
        ("restricted", "v1.22", "1.34", main("securityContext: {runAsUser: 0}"), 0),
    ] {
        assert_eq!(errors(level, pin, release, &spec), expected, "{level} {pin} on {release}: {spec}");
    }
}

#[test]
fn what_the_server_fills_in_or_reads_loosely_is_no_error() {
    let pages = "resources: {limits: {hugepages-2Mi: 2Mi}}";
    assert_eq!(by_release(&pod(pages), &["1.34"]), "-");
    assert_eq!(by_release(&spec_of("job")(&format!("template: {{spec: {{{pages}}}}}")), &["1.34"]), "error");
    assert_eq!(by_release(&pod("hostAliases: [{ip: '2001:db8:00000::1'}]"), &["1.34", "1.36"]), "warning error");
}
