use super::old_version::features_in_use;
use super::version::{RayImage, Version};
use crate::rules::{Context, Reporter};
use crate::workload::ray::{KINDS, RayCluster};

rule! {
    /// `rayVersion` claims features that the head's image lacks.
    ///
    /// The field installs nothing, but KubeRay trusts it. From 2.53 it probes an endpoint that older images do not
    /// serve, and it allows token authentication from 2.52 and group priorities from 2.56.
    ///
    /// ```yaml fails RayCluster
    /// rayVersion: "2.56.0"
    /// headGroupSpec: {template: {spec: {containers: [{name: ray, image: "rayproject/ray:2.46.0"}]}}}
    /// workerGroupSpecs: []
    /// ```
    /// ```yaml passes RayCluster
    /// rayVersion: "2.46.0"
    /// headGroupSpec: {template: {spec: {containers: [{name: ray, image: "rayproject/ray:2.46.0"}]}}}
    /// workerGroupSpecs: []
    /// ```
    id: "ray/declared-version",
    severity: Warning,
    gate: Start,
    follows: "KubeRay 1.7",
    checks: [Kinds(KINDS, check)],
}

const ONE_HEALTH_ENDPOINT: Version = Version(2, 53, 0);

fn check(cx: &Context, report: &mut Reporter) {
    let Some(cluster) = RayCluster::started_by(cx.object) else { return };
    let Some((node, declared)) = cluster.get("rayVersion").zip(Version::declared(cluster)) else { return };
    let Some(image) = cluster.head().and_then(RayImage::of).filter(|image| image.is_official) else { return };
    let Some(real) = image.version.filter(|&real| real < declared) else { return };
    let mut features = features_in_use(cluster).filter(|&(.., least)| real < least && least <= declared);
    let outcome = match features.next() {
        _ if real < ONE_HEALTH_ENDPOINT && ONE_HEALTH_ENDPOINT <= declared => {
            "KubeRay probes an endpoint that it may lack, and the pods may never be ready".to_owned()
        }
        Some((_, feature, _)) => format!("{feature} may not work"),
        None => return,
    };
    report
        .at(node, format!("`rayVersion` is {declared}, but the head's image has Ray {real}, so {outcome}"))
        .help(format!("Use images of Ray {declared}, or write \"{real}\""))
        .related(image.node, "the head's image");
}
