use super::{JOB, REFUSED};
use crate::document::{Lookup, Node};
use crate::rules::{Context, Reporter};

rule! {
    /// A task's variable has a name that Kubernetes takes, but Volcano does not.
    ///
    /// Volcano's webhook checks each pod template with Kubernetes' own code, but by the older, strict rule: letters,
    /// digits, `_`, `-` and `.`, and no digit first.
    ///
    /// ```yaml fails VolcanoJob
    /// tasks: {0: {template: {spec: {containers: {0: {env: [{name: 3D_MODE, value: "on"}]}}}}}}
    /// ```
    /// ```yaml passes VolcanoJob
    /// tasks: {0: {template: {spec: {containers: {0: {env: [{name: MODE_3D, value: "on"}]}}}}}}
    /// ```
    id: "volcano/pod-template",
    severity: Error,
    gate: Operator,
    follows: "Volcano 1.15",
    checks: [Kinds(JOB, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let pods = cx.object.spec().get("tasks").items().map(|task| task.at(&["template", "spec"]));
    for container in pods.flat_map(|pod| pod.get("initContainers").items().chain(pod.get("containers").items())) {
        let names = container.get("env").items().filter_map(|variable| variable.get("name"));
        let prefixes = container.get("envFrom").items().filter_map(|source| source.get("prefix"));
        for name in names.chain(prefixes).filter(|name| !is_plain(*name)) {
            report
                .at(name, format!("{} is not a plain name for a variable, so {REFUSED}", name.describe()))
                .help("Use letters, digits, `_`, `-` and `.`, and start with no digit");
        }
    }
}

fn is_plain(name: Node) -> bool {
    let Some(text) = name.filled() else { return true };
    text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte))
        && !text.starts_with(|first: char| first.is_ascii_digit())
        && text != "."
        && !text.starts_with("..")
}
