//! RayService, and the Services of the head.

use super::{both, check, expect, head, manifest, ray};
use crate::support::patch;

fn in_cluster(fields: impl AsRef<str>) -> String {
    format!("rayClusterConfig: {{{}}}", fields.as_ref())
}

fn ports(names: &[&str]) -> String {
    let ports: Vec<_> =
        names.iter().zip(8000..).map(|(name, at)| format!("{{name: {name}, containerPort: {at}}}")).collect();
    ray(&format!("ports: [{}]", ports.join(", ")))
}

#[test]
fn the_initializing_timeout_is_a_positive_go_duration_or_seconds() {
    let with = |timeout: &str| {
        check(&patch(
            &manifest("rayservice", ""),
            &format!("metadata: {{annotations: {{ray.io/initializing-timeout: '{timeout}'}}}}"),
        ))
    };
    for timeout in ["", "600", "+5", "1h30m", "1.5h", ".5s", "10µs"] {
        with(timeout).is_clean();
    }
    for timeout in ["0", "0s", "-5m", "1d", "5 m", "m", "1h30", "1.5", "9999999h"] {
        with(timeout).gives(&["error ray/initializing-timeout metadata.annotations[ray.io/initializing-timeout]"]);
    }
}

#[test]
fn an_incremental_upgrade() {
    let upgrade = |class: &str, step: i32, interval: i32, more: &str| {
        let options =
            format!("gatewayClassName: '{class}', stepSizePercent: {step}, intervalSeconds: {interval}, {more}");
        format!("upgradeStrategy: {{type: NewClusterWithIncrementalUpgrade, clusterUpgradeOptions: {{{options}}}}}")
    };
    expect(
        "rayservice",
        &[
            (upgrade("istio", 100, 1, ""), ""),
            (upgrade("istio", 101, 1, ""), "error ray/upgrade-strategy stepSizePercent"),
            (upgrade("istio", 30, 1, "maxSurgePercent: 20"), "error ray/upgrade-strategy stepSizePercent"),
            (upgrade("istio", 30, 1, "maxSurgePercent: -1"), "error ray/upgrade-strategy maxSurgePercent"),
            (upgrade("istio", 5, 0, ""), "error ray/upgrade-strategy intervalSeconds"),
            (upgrade("", 5, 1, ""), "error ray/upgrade-strategy gatewayClassName"),
            (
                both(upgrade("istio", 5, 1, ""), in_cluster("enableInTreeAutoscaling: null")),
                "error ray/upgrade-strategy type",
            ),
            (
                "upgradeStrategy: {type: NewClusterWithIncrementalUpgrade}".into(),
                "error ray/upgrade-strategy clusterUpgradeOptions",
            ),
        ],
    );
}

#[test]
fn listing_a_port_turns_the_default_ones_off() {
    let lacks = "error ray/head-ports containers[0].ports";
    let supplied = "headService: {spec: {ports: [{name: dashboard, port: 8265}]}}";
    expect(
        "rayservice",
        &[
            (in_cluster(head(&ports(&["dashboard", "serve-grpc"]))), ""),
            (in_cluster(head(&ports(&[]))), ""),
            (in_cluster(head(&ports(&["serve"]))), lacks),
            (in_cluster(head(&both(ports(&["serve"]), supplied))), ""),
            (in_cluster(head(&ports(&["dashboard"]))), lacks),
            (both(in_cluster(head(&ports(&["dashboard"]))), "serveService: {spec: {ports: [{port: 80}]}}"), ""),
            (
                in_cluster(head("rayStartParams: {include-dashboard: 'False'}")),
                "warning ray/head-ports include-dashboard",
            ),
            ("serveConfigV2: '- name: a'".into(), "error ray/embedded-yaml serveConfigV2"),
        ],
    );
    expect("raycluster", &[(head(&ports(&["gcs"])), "")]);
}

#[test]
fn the_head_service_must_be_a_valid_one() {
    expect(
        "raycluster",
        &[
            (head("headService: {metadata: {name: front}}"), ""),
            (head("headService: {metadata: {name: front.door}}"), "error ray/head-service metadata.name"),
            (head("headService: {metadata: {labels: {a: 'b c'}}}"), "error label/syntax labels.a"),
            (head("serviceType: clusterIP"), "error ray/head-service serviceType"),
        ],
    );
}
