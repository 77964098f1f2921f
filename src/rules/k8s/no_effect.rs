use super::server::{is_struct, name_of};
use super::terms;
use crate::document::{Lookup, Node};
use crate::rules::{Context, Reporter};
use crate::workload::Group;

rule! {
    /// A setting is accepted, and does nothing as it stands.
    ///
    /// The API server warns of these: an affinity term or a spread constraint with no `labelSelector`, which matches
    /// no pod; a `hostIP` with no `hostPort`; a pull secret with no name; an empty projection; a negative grace period.
    ///
    /// ```yaml fails pod
    /// topologySpreadConstraints: [{maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: ScheduleAnyway}]
    /// ```
    /// ```yaml passes pod
    /// topologySpreadConstraints:
    ///   - maxSkew: 1
    ///     topologyKey: kubernetes.io/hostname
    ///     whenUnsatisfiable: ScheduleAnyway
    ///     labelSelector: {matchLabels: {app: train}}
    /// ```
    id: "k8s/no-effect",
    severity: Warning,
    gate: Start,
    follows: "kube-apiserver 1.34",
    checks: [Pod(check)],
}

fn check(group: &Group, _: &Context, report: &mut Reporter) {
    let pod = &group.pod;
    for term in terms::of_pods(pod).chain(pod.get("topologySpreadConstraints").items()) {
        // With no topology key, or with keys to add to the selector, the term is refused instead.
        let is_refused = !term.has("topologyKey")
            || ["matchLabelKeys", "mismatchLabelKeys"].iter().any(|key| !term.get(key).items().is_empty());
        if !term.has("labelSelector") && !is_refused {
            report
                .at_field(
                    term,
                    "labelSelector",
                    format!("{} has no `labelSelector`, so it matches no pod", name_of(term)),
                )
                .help("Select the pods that it is about, by their labels");
        }
    }
    for secret in pod.get("imagePullSecrets").items().filter(|&secret| is_struct(secret)) {
        if secret.get("name").filled().is_none() {
            report
                .at_field(secret, "name", "The pull secret has no name, so it is ignored")
                .help("Name it, or remove it");
        }
    }
    for source in pod.get("volumes").items().flat_map(|volume| volume.at(&["projected", "sources"]).items()) {
        if is_struct(source) && source.entries().all(Node::is_null) {
            report.at(source, format!("{} is empty, so it projects no file", name_of(source))).help("Remove it");
        }
    }
    let shares_network = pod.get("hostNetwork").is_true();
    for port in pod.containers.iter().flat_map(|container| container.get("ports").items()) {
        if port.get("hostIP").filled().is_some()
            && port.get("hostPort").int().is_none_or(|number| number == 0)
            && !shares_network
        {
            report
                .at_field(port, "hostIP", "`hostIP` stands without `hostPort`, so it is ignored")
                .help("Set `hostPort`");
        }
    }
    if let Some(grace) =
        pod.get("terminationGracePeriodSeconds").filter(|grace| grace.int().is_some_and(i64::is_negative))
    {
        report.at(grace, "The grace period is negative, so it counts as 1 second").help("Use 0 or more");
    }
}
