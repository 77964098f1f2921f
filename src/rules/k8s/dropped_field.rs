use super::gates::{Gate, GateState};
use crate::document::{Lookup, Node};
use crate::kube::{Container, Kind, Phase, Pod};
use crate::rules::{Context, Reporter};
use crate::workload::{Group, Owner};

rule! {
    /// A field belongs to a feature gate that is off by default, so the API server drops it without a word.
    ///
    /// If your cluster has the gate on, say so under `featureGates.kubernetes` in the config, and the field is checked
    /// instead.
    ///
    /// ```yaml fails pod
    /// volumes: [{name: weights, image: {reference: registry.example/weights:1}}]
    /// ```
    /// ```yaml config
    /// featureGates: {kubernetes: {ImageVolume: true}}
    /// ```
    /// ```yaml passes pod
    /// volumes: [{name: weights, image: {reference: registry.example/weights:1}}]
    /// ```
    id: "k8s/dropped-field",
    severity: Warning,
    gate: ApiServer,
    follows: "kube-apiserver 1.34",
    checks: [Pod(check)],
}

fn check(group: &Group, cx: &Context, report: &mut Reporter) {
    let pod = &group.pod;
    let mut warn = |field: Option<Node>, gate: Gate| field.into_iter().for_each(|field| warn(field, gate, cx, report));
    warn(pod.get("resources"), Gate::POD_LEVEL_RESOURCES);
    warn(pod.get("resourceClaims"), Gate::DYNAMIC_RESOURCES);
    warn(pod.get("hostUsers"), Gate::USER_NAMESPACES);
    warn(pod.get("hostnameOverride"), Gate::HOSTNAME_OVERRIDE);
    // Fields that the schema of an older release lacks are not looked for there.
    if cx.kubernetes().0 >= 35 {
        check_newest_fields(pod, &mut warn);
    }
    let context = pod.get("securityContext");
    warn(context.get("supplementalGroupsPolicy"), Gate::SUPPLEMENTAL_GROUPS_POLICY);
    warn(context.get("seLinuxChangePolicy"), Gate::SELINUX_CHANGE_POLICY);
    for volume in pod.get("volumes").items() {
        warn(volume.get("image"), Gate::IMAGE_VOLUME);
        for projection in volume.at(&["projected", "sources"]).items() {
            warn(projection.get("clusterTrustBundle"), Gate::CLUSTER_TRUST_BUNDLES);
            warn(projection.get("podCertificate"), Gate::POD_CERTIFICATES);
        }
    }
    for container in &pod.containers {
        check_container(container, &mut warn);
    }
    if let Owner::Job(spec) = group.owner {
        warn(spec.get("managedBy"), Gate::JOB_MANAGED_BY);
    }
    if cx.object.is(Kind::StatefulSet) {
        warn(
            cx.object.spec().at(&["updateStrategy", "rollingUpdate", "maxUnavailable"]),
            Gate::STATEFUL_MAX_UNAVAILABLE,
        );
    }
}

fn check_newest_fields(pod: &Pod, warn: &mut dyn FnMut(Option<Node>, Gate)) {
    warn(pod.get("workloadRef").or(pod.get("schedulingGroup")), Gate::POD_GROUPS);
    warn(pod.get("evictionResponders"), Gate::EVICTION_REQUESTS);
    for source in pod.get("volumes").items().flat_map(Lookup::entries).filter(|source| source.is_map()) {
        match source.key() {
            "emptyDir" => warn(source.get("mode"), Gate::EMPTY_DIR_MODE),
            "configMap" | "secret" | "downwardAPI" | "projected" => {
                warn(source.get("defaultUser"), Gate::FILE_OWNERS);
                for holder in source.get("sources").items().flat_map(Lookup::entries).chain([source]) {
                    let files = holder.get("items").items().chain([holder]);
                    files.for_each(|file| warn(file.get("user"), Gate::FILE_OWNERS));
                }
            }
            _ => {}
        }
    }
}

fn check_container(container: &Container, warn: &mut dyn FnMut(Option<Node>, Gate)) {
    for entry in container.node.entries().filter(|entry| !entry.is_null()) {
        match entry.key() {
            "restartPolicy" if container.phase != Phase::Sidecar => warn(Some(entry), Gate::RESTART_RULES),
            "restartPolicyRules" => warn(Some(entry), Gate::RESTART_RULES),
            "resizePolicy" => warn(Some(entry), Gate::RESIZE),
            "volumeMounts" => {
                entry.items().for_each(|mount| warn(mount.get("bindMountOptions"), Gate::BIND_MOUNT_OPTIONS))
            }
            "livenessProbe" | "readinessProbe" | "startupProbe" => {
                warn(entry.at(&["httpGet", "protocol"]), Gate::H2C_PROBES);
                warn(entry.at(&["grpc", "mode"]), Gate::GRPC_PROBE_TLS);
            }
            "lifecycle" => warn(entry.get("stopSignal"), Gate::STOP_SIGNALS),
            "securityContext" => {
                warn(entry.get("procMount").filter(|mount| mount.text() != "Default"), Gate::PROC_MOUNT)
            }
            _ => {}
        }
    }
}

fn warn(field: Node, gate: Gate, cx: &Context, report: &mut Reporter) {
    // Before the gate existed, so did the field not, which the schema reports.
    let when = match gate.state(cx) {
        GateState::Off if gate.exists(cx) => "is off",
        GateState::OffByDefault => "is off by default",
        _ => return,
    };
    let (key, name, version) = (field.key(), gate.name, cx.kubernetes());
    if key == "restartPolicy" && field.text() != "Always" && field.text().eq_ignore_ascii_case("always") {
        report
            .at(
                field,
                format!("{} is not `Always`, so it is dropped and the container is no sidecar", field.describe()),
            )
            .help("Write `Always`")
            .fix("Write `Always`", false, super::rewrite(field, "Always", cx));
    } else {
        report
            .at_key(
                field,
                format!("`{key}` needs the feature gate {name}, which {when} in {version}, so it is dropped"),
            )
            .help(format!("Remove it, or turn the gate on and say so in the config: `featureGates.kubernetes.{name}`"));
    }
}
