use super::KINDS;
use crate::rules::k8s::server::Server;
use crate::rules::{Context, Reporter};
use crate::workload::serving::kubeai::read_profile;

rule! {
    /// A KubeAI Model's `resourceProfile` is missing, or is not a profile and a count.
    ///
    /// The profile is one of the site's, and each of its amounts is multiplied by the count.
    ///
    /// ```yaml fails Model
    /// resourceProfile: nvidia-gpu-l4
    /// ```
    /// ```yaml passes Model
    /// resourceProfile: nvidia-gpu-l4:1
    /// ```
    id: "kubeai/resource-profile",
    severity: Error,
    gate: Operator,
    follows: "KubeAI 0.22",
    checks: [Kinds(KINDS, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let fault = |text: &str| read_profile(text).is_none().then_some("is not a name, a colon and a count");
    Server::of_operator("KubeAI starts no pods for it", cx, report)
        .field(cx.object.spec(), "resourceProfile")
        .required()
        .passes(fault, "Write it like `nvidia-gpu-l4:1`");
}
