use super::wording::{if_filled, refuse, rewrite, since};
use crate::diagnostic::words::{closest, or_list, quote};
use crate::document::Lookup;
use crate::document::edit::Value;
use crate::rules::{Context, Reporter};
use crate::workload::ray::{KINDS, RayCluster, RayJob, SubmissionMode};

rule! {
    /// A RayJob's `submissionMode` is unknown, or does not go with its other fields.
    ///
    /// The modes are `K8sJobMode`, `HTTPMode`, `InteractiveMode` and `SidecarMode`; with any other, a cluster starts
    /// and nothing is submitted. `InteractiveMode` cannot retry. `SidecarMode` has no submitter pod to configure, and
    /// needs a head that does not restart.
    ///
    /// ```yaml fails RayJob
    /// submissionMode: HttpMode
    /// ```
    /// ```yaml passes RayJob
    /// submissionMode: HTTPMode
    /// ```
    id: "ray/submission-mode",
    severity: Error,
    gate: Operator,
    follows: "KubeRay 1.7",
    checks: [Kinds(KINDS, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let Some(job) = RayJob::of(cx.object) else { return };
    let Some(mode) = job.get("submissionMode") else { return };
    let clashes = match job.mode() {
        Some(SubmissionMode::Interactive) if since(4).holds(cx) => {
            [job.get("backoffLimit").filter(|limit| limit.int() > Some(0)), None, None]
        }
        Some(SubmissionMode::Sidecar) => {
            let head = RayCluster::of(cx.object).and_then(RayCluster::head);
            let restarts = if_filled(head.and_then(|head| head.pod_spec().get("restartPolicy")));
            [job.get("submitterPodTemplate"), job.get("submitterConfig"), restarts.filter(|p| p.text() != "Never")]
        }
        Some(_) => return,
        None => {
            let names = SubmissionMode::NAMES.map(|(name, _)| name);
            let message = format!("{} is no submission mode, so a cluster starts and nothing runs", mode.describe());
            let finding = report.at(mode, message).help(format!("Write {}", or_list(names.map(quote))));
            finding.warning_if(cx.may_be_newer(mode.text(), &names));
            if let Some(meant) = closest(mode.text(), names) {
                finding.fix(format!("Write `{meant}`"), false, rewrite(mode, Value::String(meant), cx));
            }
            return;
        }
    };
    let earlier = report.findings.len();
    for field in clashes.into_iter().flatten() {
        refuse(field, &format!("This `{}` does not go with {}", field.key(), mode.describe()), cx, report)
            .help(format!("Remove `{}`, or use `K8sJobMode`", field.key()))
            .related(mode, "the mode");
    }
    if job.mode() == Some(SubmissionMode::Interactive) {
        since(4).name_release(earlier, cx, report);
    }
}
