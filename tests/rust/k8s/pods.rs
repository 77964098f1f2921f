use super::table;
use crate::support::{POD, check, patch, pod};

#[test]
fn own_fields() {
    table(
        pod,
        &[
            ("containers: []", "error invalid-container spec.containers"),
            ("initContainers: [{name: main, image: a}]", "error duplicate-name initContainers[0].name"),
            ("initContainers: [{name: a, image: a, lifecycle: {}}]", "error invalid-probe lifecycle"),
            ("initContainers: [{name: a, image: a, restartPolicy: Always, lifecycle: {}}]", ""),
            ("initContainers: [{name: a, image: a, restartPolicy: always}]", "warning dropped-field restartPolicy"),
            ("ephemeralContainers: [{name: a, image: a}]", "error invalid-container ephemeralContainers"),
            ("activeDeadlineSeconds: 0", "error invalid-pod-field activeDeadlineSeconds"),
            ("readinessGates: [{conditionType: a b}]", "error invalid-pod-field conditionType"),
            ("{nodeName: a, schedulingGates: [{name: a}]}", "error invalid-pod-field nodeName"),
            ("overhead: {cpu: 1}", "error invalid-pod-field overhead"),
            ("overhead: {}", "error invalid-pod-field overhead"),
            ("priority: 1000", "warning invalid-pod-field priority"),
            ("terminationGracePeriodSeconds: -1", "warning no-effect terminationGracePeriodSeconds"),
            ("resourceClaims: [{name: gpu}]", "error invalid-resource-claim resourceClaims[0]"),
            ("resources: {requests: {cpu: 999m}}", "error pod-level-resources spec.resources.requests.cpu"),
            ("{os: {name: windows}, hostPID: true}", "error operating-system hostPID"),
            ("{hostUsers: false, hostIPC: true}", "error invalid-security-context hostIPC"),
            (
                "{hostNetwork: true, securityContext: {sysctls: [{name: net/core/a}]}}",
                "error invalid-security-context name",
            ),
        ],
    );
}

#[test]
fn dns() {
    table(
        pod,
        &[
            ("dnsPolicy: None", "error invalid-dns dnsPolicy"),
            ("dnsConfig: {searches: [_svc.example, ., example.]}", ""),
            ("dnsConfig: {nameservers: [192.0.2.256]}", "error invalid-dns nameservers[0]"),
            ("dnsConfig: {nameservers: [192.0.2.07]}", "warning invalid-dns nameservers[0]"),
            ("dnsConfig: {nameservers: ['2001:DB8:0::01']}", "warning invalid-dns nameservers[0]"),
            ("hostAliases: [{ip: '::1', hostnames: [My_Host]}]", "error invalid-dns hostnames[0]"),
        ],
    );
}

#[test]
fn volumes() {
    table(
        |source| pod(&format!("volumes: [{{name: data, {source}}}]")),
        &[
            ("emptyDir: null", ""),
            ("emptyDir: {}, hostPath: {path: /a}", "error invalid-volume hostPath"),
            ("hostPath: {path: /a/../b}", "error invalid-volume hostPath.path"),
            ("nfs: {server: a, path: export}", "error invalid-volume nfs.path"),
            ("csi: {driver: a_b}", "error invalid-volume driver"),
            ("secret: {secretName: a, items: [{key: a, path: ..a}]}", "error invalid-volume items[0].path"),
            (
                "downwardAPI: {items: [{path: a, fieldRef: {fieldPath: spec.nodeName}}]}",
                "error invalid-volume fieldPath",
            ),
            (
                "projected: {sources: [{serviceAccountToken: {path: a, expirationSeconds: 599}}]}",
                "error invalid-volume Seconds",
            ),
            ("projected: {sources: [{}]}", "warning no-effect sources[0]"),
            (
                "configMap: {name: a, items: [{key: a, path: a}, {key: b, path: a/b}]}",
                "warning repeated-entry items[1].path",
            ),
            ("iscsi: {targetPortal: a, iqn: iqn.2001-04.example}", "error invalid-volume iqn"),
            ("azureDisk: {diskName: a, diskURI: /subscriptions/a}", "error invalid-volume diskURI"),
            ("gitRepo: {repository: a}", "warning deprecated gitRepo"),
            ("ephemeral: {volumeClaimTemplate: {}}", "error invalid-volume-claim volumeClaimTemplate.spec"),
        ],
    );
}

#[test]
fn mounts() {
    table(
        |fields| pod(&format!("{{volumes: [{{name: data}}], containers: {{0: {{{fields}}}}}}}")),
        &[
            ("volumeMounts: [{name: Data, mountPath: /a}]", "error unknown-volume volumeMounts[0].name"),
            (
                "volumeMounts: [{name: data, mountPath: a}, {name: data, mountPath: a}]",
                "error invalid-mount [1].mountPath",
            ),
            (
                "volumeMounts: [{name: data, mountPath: /a, mountPropagation: Bidirectional}]",
                "error invalid-mount Propagation",
            ),
            ("volumeMounts: [{name: data, mountPath: /a, recursiveReadOnly: Enabled}]", "error invalid-mount ReadOnly"),
            ("volumeDevices: [{name: data, devicePath: /dev/a}]", "error unknown-volume volumeDevices[0].name"),
        ],
    );
}

#[test]
fn a_dropped_volume_is_not_checked() {
    let volumes =
        "volumes: [{name: data}, {name: data, image: {pullPolicy: Sometimes}, ephemeral: {volumeClaimTemplate: {}}}]";
    table(pod, &[(volumes, "warning dropped-field volumes[1].image")]);
}

#[test]
fn scheduling() {
    table(
        pod,
        &[
            ("tolerations: [{operator: Exists}]", ""),
            ("tolerations: [{value: a}]", "error invalid-toleration operator"),
            ("tolerations: [{key: a, tolerationSeconds: 1}]", "error invalid-toleration tolerationSeconds"),
            ("tolerations: [{key: a, operator: Gt, value: '1'}]", "error invalid-toleration operator"),
        ],
    );
    let preferred = "affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [TERM]}}";
    table(
        |term| pod(&preferred.replace("TERM", term)),
        &[
            ("{weight: 101, preference: {}}", "error invalid-affinity weight"),
            ("{weight: 1, preference: {matchExpressions: [{key: a, operator: In}]}}", "error invalid-affinity values"),
            (
                "{weight: 1, preference: {matchFields: [{key: a, operator: In, values: [a]}]}}",
                "error invalid-affinity key",
            ),
        ],
    );
    let spread = "topologySpreadConstraints: [{maxSkew: 1, topologyKey: a, whenUnsatisfiable: ScheduleAnyway, FIELDS}]";
    table(
        |fields| pod(&spread.replace("FIELDS", fields)),
        &[
            ("nodeTaintsPolicy: Honor", "warning no-effect labelSelector"),
            ("matchLabelKeys: [a]", "error invalid-topology-spread matchLabelKeys"),
            ("labelSelector: {}, minDomains: 2", "error invalid-topology-spread minDomains"),
        ],
    );
}

#[test]
fn all_faults_come_at_once_even_among_many() {
    let mounts: Vec<_> = (0..5000).map(|n| format!("{{name: v{n}, mountPath: /{n}}}")).collect();
    let volumes: Vec<_> = (0..5000).step_by(2).map(|n| format!("{{name: v{n}}}")).collect();
    let spec =
        format!("{{volumes: [{}], containers: {{0: {{volumeMounts: [{}]}}}}}}", volumes.join(","), mounts.join(","));
    let found = check(pod(&spec)).report.diagnostics;
    assert_eq!(found.iter().filter(|finding| finding.rule == "k8s/unknown-volume").count(), 2500);
}

#[test]
fn what_the_server_adds_to_a_live_pod_is_clean() {
    let added = "{metadata: {uid: a1, labels: {app: a}}, spec: {nodeName: node-1, priority: 0,
        ephemeralContainers: [{name: debug, image: debug:1}],
        topologySpreadConstraints: [{maxSkew: 1, topologyKey: a, whenUnsatisfiable: ScheduleAnyway,
            matchLabelKeys: [app], labelSelector: {matchExpressions: [{key: app, operator: In, values: [a]}]}}]}}";
    check(patch(POD, added)).is_clean();
}

#[test]
fn a_key_to_match_that_stands_twice_is_merged_twice() {
    let spread = pod("topologySpreadConstraints:
        [{maxSkew: 1, topologyKey: a, whenUnsatisfiable: ScheduleAnyway, labelSelector: {}, matchLabelKeys: [app, app]}]");
    let rows = [("{other: a}", ""), ("{app: a}", "error invalid-topology-spread matchLabelKeys[1]")];
    table(|labels| patch(&spread, &format!("metadata: {{labels: {labels}}}")), &rows);
}
