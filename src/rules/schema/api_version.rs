use super::wording::{api_version, as_string, current_api_version, outcome};
use crate::diagnostic::words::quote;
use crate::kube::Object;
use crate::rules::{Context, Reporter};
use crate::schema::{Doubt, Fault, Problem};

rule! {
    /// An object's `apiVersion` is retired, or is not that of its kind.
    ///
    /// A version later than any that willrun knows is a warning, and the object is not checked further. Give its
    /// CRD with `--cluster` to have it checked.
    ///
    /// ```yaml fails
    /// {apiVersion: apps/v1, kind: Namespace, metadata: {name: ml}}
    /// ```
    /// ```yaml passes
    /// {apiVersion: v1, kind: Namespace, metadata: {name: ml}}
    /// ```
    id: "schema/api-version",
    severity: Error,
    gate: ApiServer,
    follows: "kube-apiserver 1.34, discovery",
    checks: [Schema(check)],
    supersedes: Supersedes::Consequences,
    denies_in_webhook: false,
    in_recipe: InRecipe::Blocks,
}

fn check(fault: &Fault, cx: &Context, report: &mut Reporter) {
    let Problem::ApiVersion { meant, doubt } = fault.problem else { return };
    let (kind, current) = (meant.name(), current_api_version(meant));
    let written = quote(&api_version(cx.object.group, cx.object.version));
    if doubt == Doubt::MayBeNewer {
        let message = format!("{kind} is known in `{current}` but not in {written}, so the object was not checked");
        let help = format!("Write `{current}`, or give the cluster's own CRD with `--cluster`");
        report.at(fault.node, message).warning().help(help);
        return;
    }
    let message = match removed_in(&cx.object) {
        Some(release) => format!("Kubernetes {release} removed {kind} from {written}, so {}", outcome(fault)),
        None => format!("There is no {kind} in {written}, so {}", outcome(fault)),
    };
    let text = as_string(&current, fault.node, report.text);
    let help = format!("Write `{current}`");
    report.at(fault.node, message).help(&help).replacement(help, false, fault.node, text);
}

fn removed_in(object: &Object) -> Option<&'static str> {
    Some(match (object.group, object.version, object.kind_name) {
        ("extensions", "v1beta1", "Deployment" | "DaemonSet" | "ReplicaSet")
        | ("apps", "v1beta1", "Deployment" | "StatefulSet")
        | ("apps", "v1beta2", "Deployment" | "StatefulSet" | "DaemonSet" | "ReplicaSet") => "1.16",
        ("batch", "v2alpha1", "CronJob") => "1.21",
        ("scheduling.k8s.io" | "apiextensions.k8s.io", "v1beta1", _) => "1.22",
        ("batch", "v1beta1", "CronJob") | ("node.k8s.io", "v1beta1", _) => "1.25",
        _ => return None,
    })
}
