use super::version::Version;
use super::wording::refuse;
use crate::document::{Lookup, Node};
use crate::rules::{Context, Reporter};
use crate::workload::ray::{KINDS, RayCluster, RayJob, SubmissionMode};

rule! {
    /// `rayVersion` is missing, or too old for a feature that the manifest uses.
    ///
    /// Token authentication needs 2.52, Kubernetes tokens 2.55 and a group's `priority` 2.56. A job's `metadata`
    /// needs 2.6, or no `rayVersion` at all. KubeRay goes by this field and not by the image.
    ///
    /// ```yaml fails RayCluster
    /// {rayVersion: "2.9.0", authOptions: {mode: token}}
    /// ```
    /// ```yaml passes RayCluster
    /// {rayVersion: "2.56.0", authOptions: {mode: token}}
    /// ```
    id: "ray/old-version",
    severity: Error,
    gate: Operator,
    follows: "KubeRay 1.7",
    checks: [Kinds(KINDS, check)],
}

const JOB_METADATA: Version = Version(2, 6, 0);

/// Each with its field, its name and the least version that has it, the newest first.
pub(super) fn features_in_use(cluster: RayCluster<'_>) -> impl Iterator<Item = (Node<'_>, &'static str, Version)> {
    let priority =
        cluster.workers().filter_map(|group| group.get("priority")).find(|p| p.int().is_some_and(|p| p != 0));
    let tokens = cluster.get("authOptions").get("mode").filter(|mode| mode.str() == Some("token"));
    let of_kubernetes = tokens.and(cluster.get("authOptions").get("enableK8sTokenAuth")).filter(|on| on.is_true());
    let features = [
        (priority, "a group's `priority`", Version(2, 56, 0)),
        (of_kubernetes, "authentication by Kubernetes tokens", Version(2, 55, 0)),
        (tokens, "token authentication", Version(2, 52, 0)),
    ];
    features.into_iter().filter_map(|(node, feature, least)| Some((node?, feature, least)))
}

fn check(cx: &Context, report: &mut Reporter) {
    let Some(cluster) = RayCluster::of(cx.object) else { return };
    let (written, declared) = (cluster.get("rayVersion"), Version::declared(cluster));
    if written.is_some_and(|version| version.str().is_none()) {
        return;
    }
    let state = || written.map_or("is not set".to_owned(), |version| format!("is {}", version.describe()));
    if let Some((node, feature, least)) = features_in_use(cluster).find(|&(.., least)| declared < Some(least)) {
        let problem = format!("Ray {least} is needed for {feature}, but `rayVersion` {}", state());
        let finding = refuse(node, &problem, cx, report);
        finding.help(format!("Use Ray {least} or later, and say so in `rayVersion`"));
        if let Some(version) = written {
            finding.related(version, "the version");
        }
    } else if let Some(version) = written.filter(|version| version.filled().is_some())
        && let Some(metadata) = RayJob::of(cx.object).and_then(submitted_metadata)
        && declared.or_else(|| Version::parse(&format!("{}.0", version.text()))) < Some(JOB_METADATA)
    {
        let problem = format!("A job's `metadata` needs Ray {JOB_METADATA}, but `rayVersion` {}", state());
        report
            .at(version, format!("{problem}, so the job is never submitted"))
            .help("Write the version as numbers, 2.6.0 or later, or leave it out")
            .related(metadata, "the metadata");
    }
}

/// Only `ray job submit` has this limit.
fn submitted_metadata(job: RayJob<'_>) -> Option<Node<'_>> {
    let uses_command = matches!(job.mode(), Some(SubmissionMode::K8sJob | SubmissionMode::Sidecar));
    job.get("metadata").filter(|metadata| uses_command && !metadata.entries().is_empty())
}
