use super::{WITH_PODS, each_group};
use crate::diagnostic::words::{and_list, quote};
use crate::document::{Lookup, Node};
use crate::rules::demands::set_field;
use crate::rules::{Context, Reporter};

rule! {
    /// A pod has fields that Knative takes only behind feature flags.
    ///
    /// A stock install has them off, and its webhook then refuses the Service. They include `nodeSelector`, `tolerations`, init
    /// containers and claims. If your site has turned them on, switch this rule off.
    ///
    /// ```yaml fails Service
    /// template: {spec: {nodeSelector: {pool: gpu}}}
    /// ```
    /// ```yaml passes Service
    /// template: {spec: {serviceAccountName: embed}}
    /// ```
    id: "knative/feature-flag",
    severity: Warning,
    gate: Operator,
    follows: "Knative Serving 1.23",
    checks: [Kinds(WITH_PODS, check)],
}

const POD_FIELDS: [&str; 12] = [
    "nodeSelector",
    "affinity",
    "tolerations",
    "topologySpreadConstraints",
    "runtimeClassName",
    "priorityClassName",
    "schedulerName",
    "initContainers",
    "securityContext",
    "hostIPC",
    "hostNetwork",
    "hostPID",
];
const VOLUME_SOURCES: [&str; 5] = ["persistentVolumeClaim", "hostPath", "csi", "ephemeral", "image"];

fn check(cx: &Context, report: &mut Reporter) {
    each_group(cx, report, |group, server| {
        let pod = &group.pod;
        let fields = POD_FIELDS
            .iter()
            .filter_map(|key| set_field(pod.spec, key))
            .filter(|it| it.bool() != Some(false) && !(it.is_map() && it.entries().is_empty()));
        let sources = VOLUME_SOURCES.iter().filter_map(|key| pod.get("volumes").items().find_map(|it| it.get(key)));
        let mut variables = pod.containers.iter().flat_map(|container| container.get("env").items());
        let reference = variables.find_map(|variable| variable.at(&["valueFrom", "fieldRef"]));
        let used: Vec<Node> = fields.chain(sources).chain(reference).filter(|node| node.is_written()).collect();
        if let Some(&first) = used.first() {
            let list = and_list(used.iter().map(|node| quote(node.key())));
            server
                .refuse_key(first, format_args!("A stock install of Knative does not take {list}"))
                .doubt("unless the site has turned that on")
                .help("Turn on the `kubernetes.podspec-…` flags in Knative's `config-features`");
        }
    });
}
