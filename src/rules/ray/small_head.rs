use super::version::Version;
use crate::document::Lookup;
use crate::kube::Quantity;
use crate::kube::resource::MEMORY;
use crate::rules::{Context, Reporter};
use crate::workload::ray::{KINDS, RayCluster};

rule! {
    /// The head of a recent Ray is limited to 2Gi of memory or less.
    ///
    /// Its dashboard starts many processes, and one has been reported at 2.7Gi while idle. A smaller
    /// one often starts, and is killed at the first job.
    ///
    /// ```yaml fails RayCluster
    /// headGroupSpec: {template: {spec: {containers: [{name: ray, image: ray, resources: {limits: {memory: 2G}}}]}}}
    /// ```
    /// ```yaml passes RayCluster
    /// headGroupSpec: {template: {spec: {containers: [{name: ray, image: ray, resources: {limits: {memory: 8Gi}}}]}}}
    /// ```
    id: "ray/small-head",
    severity: Warning,
    gate: Start,
    follows: "Ray 2.52",
    checks: [Kinds(KINDS, check)],
}

const TOO_SMALL: Quantity = Quantity::mebibytes(2048);
const RECENT: Version = Version(2, 50, 0);

fn check(cx: &Context, report: &mut Reporter) {
    let Some(cluster) = RayCluster::started_by(cx.object) else { return };
    if let Some(head) = cluster.head()
        && let Some(limit) = head.container_resources("limits").get(MEMORY)
        && Quantity::from_node(limit).is_some_and(|memory| memory.is_positive() && memory <= TOO_SMALL)
        && let Some(version) = Version::running(head, cluster).filter(|&version| version >= RECENT)
    {
        let problem = format!("The head is limited to {}, but Ray {version} can use more than 2Gi", limit.describe());
        report.at(limit, format!("{problem} while idle, so it may be killed")).help("Give the head 4Gi or more");
    }
}
