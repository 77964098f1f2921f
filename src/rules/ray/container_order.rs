use super::version::RayImage;
use crate::diagnostic::words::quote;
use crate::document::{Lookup, Node};
use crate::kube::image::Image;
use crate::rules::{Context, Reporter};
use crate::workload::ray::{KINDS, RayCluster, Startup};

rule! {
    /// The Ray container is not the first in its pod.
    ///
    /// KubeRay runs `ray start` in the first container, and reads the group's size from it, whatever its name or
    /// image. This is an error when that image is a well-known sidecar, and a warning when only the names suggest it.
    ///
    /// ```yaml fails RayCluster
    /// headGroupSpec: {template: {spec: {containers: [
    ///   {name: logs, image: "fluent/fluent-bit:3.2"}, {name: ray, image: "rayproject/ray:2.56.0"}]}}}
    /// ```
    /// ```yaml passes RayCluster
    /// headGroupSpec: {template: {spec: {containers: [
    ///   {name: ray, image: "rayproject/ray:2.56.0"}, {name: logs, image: "fluent/fluent-bit:3.2"}]}}}
    /// ```
    id: "ray/container-order",
    severity: Error,
    gate: Start,
    follows: "KubeRay 1.7",
    checks: [Kinds(KINDS, check)],
}

/// Images that hold no Ray.
const SIDECARS: &[&str] = &[
    "alloy",
    "alpine",
    "aws-for-fluent-bit",
    "busybox",
    "cloud-sql-proxy",
    "curl",
    "dcgm-exporter",
    "envoy",
    "filebeat",
    "fluent-bit",
    "fluentd",
    "git-sync",
    "grafana",
    "haproxy",
    "kube-rbac-proxy",
    "nginx",
    "node-exporter",
    "oauth2-proxy",
    "opentelemetry-collector",
    "opentelemetry-collector-contrib",
    "prometheus",
    "promtail",
    "proxyv2",
    "redis",
    "vector",
];

fn check(cx: &Context, report: &mut Reporter) {
    let Some(cluster) = RayCluster::started_by(cx.object) else { return };
    for group in cluster.groups() {
        let containers = group.pod_spec().get("containers").items();
        if containers.len() < 2 {
            continue;
        }
        let Some(first) = group.ray_container() else { continue };
        let Some(image) = first.get("image").filter(|image| image.filled().is_some()) else { continue };
        let is_sidecar = SIDECARS.contains(&Image::split(image.text()).name());
        let is_ray = |later: &Node| match is_sidecar {
            true => mentions_ray(*later),
            false => {
                has_ray_image(*later) && matches!(later.get("name").str(), Some("ray" | "ray-head" | "ray-worker"))
            }
        };
        let Some(meant) = containers.skip(1).find(is_ray) else { continue };
        if (is_sidecar || !mentions_ray(first)) && !matches!(Startup::of(group, cluster), Startup::Own { .. }) {
            let outcome = if is_sidecar { "so it fails" } else { "which may lack Ray" };
            let message = format!("KubeRay runs `ray start` in the first container, {}, {outcome}", image.describe());
            report
                .at(image, message)
                .help(format!("List {} first", quote(meant.get("name").map_or("", Node::text))))
                .related(meant, "the Ray container")
                .warning_if(!is_sidecar);
        }
    }
}

fn has_ray_image(container: Node) -> bool {
    container.get("image").and_then(RayImage::read).is_some()
}

fn mentions_ray(container: Node) -> bool {
    let words = |key| container.get(key).map_or("", Node::text).split(|c: char| !c.is_ascii_alphabetic());
    words("name").chain(words("image")).any(|word| word == "ray")
}
