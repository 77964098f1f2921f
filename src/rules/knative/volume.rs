use std::collections::BTreeSet;

use super::{WITH_PODS, each_group};
use crate::document::Lookup;
use crate::rules::{Context, Reporter};

rule! {
    /// A volume is not mounted, or is mounted where Knative does not allow.
    ///
    /// Every volume must be mounted. A mount's path is absolute, and is not `/`, `/dev` or `/dev/log`.
    ///
    /// ```yaml fails Service
    /// template: {spec: {volumes: [{name: cache, emptyDir: {}}]}}
    /// ```
    /// ```yaml passes Service
    /// template:
    ///   spec:
    ///     volumes: [{name: cache, emptyDir: {}}]
    ///     containers: {0: {volumeMounts: [{name: cache, mountPath: /cache}]}}
    /// ```
    id: "knative/volume",
    severity: Error,
    gate: Operator,
    follows: "Knative Serving 1.23",
    checks: [Kinds(WITH_PODS, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    each_group(cx, report, |group, server| {
        let mut mounted = BTreeSet::new();
        for mount in group.pod.containers.iter().flat_map(|container| container.get("volumeMounts").items()) {
            mounted.extend(mount.get("name").str());
            server.field(mount, "mountPath").unless_empty().passes(path_fault, "Use a folder such as `/data`");
        }
        let names = group.pod.get("volumes").items().filter_map(|volume| volume.get("name"));
        // A mount that names no volume is reported, and was probably meant for this one.
        let known: BTreeSet<_> = names.clone().map(|name| name.text()).collect();
        if group.is_partial || !mounted.is_subset(&known) {
            return;
        }
        for name in names.filter(|name| name.is_written() && !mounted.contains(name.text())) {
            server
                .refuse(name, format_args!("No container mounts the volume {}", name.describe()))
                .help("Mount it, or remove it");
        }
    });
}

fn path_fault(path: &str) -> Option<&'static str> {
    match path.trim_end_matches('/') {
        "" | "/dev" | "/dev/log" => Some("is reserved"),
        _ => (!path.starts_with('/')).then_some("is not absolute"),
    }
}
