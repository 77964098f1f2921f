use super::seen::Seen;
use super::volume::source_of;
use super::{Server, stateful_claims};
use crate::diagnostic::words::{closest, quote};
use crate::document::{Lookup, Node};
use crate::kube::Pod;
use crate::rules::{Context, Reporter};
use crate::workload::Group;

rule! {
    /// A container mounts a volume that its pod does not have.
    ///
    /// Volumes belong to one pod template: a worker does not get those of the head. A block device must be a
    /// `persistentVolumeClaim` or an `ephemeral` volume.
    ///
    /// ```yaml fails container
    /// volumeMounts: [{name: shm, mountPath: /dev/shm}]
    /// ```
    /// ```yaml passes pod
    /// volumes: [{name: shm, emptyDir: {medium: Memory}}]
    /// initContainers: [{name: warm, image: warm:1, volumeMounts: [{name: shm, mountPath: /dev/shm}]}]
    /// ```
    id: "k8s/unknown-volume",
    severity: Error,
    gate: ApiServer,
    follows: "kube-apiserver 1.34",
    checks: [Pod(check)],
}

/// Bounds the search for what a name was meant to be, so that many faults among many volumes stay quick.
const MOST_SUGGESTIONS: usize = 24;

fn check(group: &Group, cx: &Context, report: &mut Reporter) {
    let (pod, server) = (&group.pod, &mut Server::of_pod(cx, report));
    let mut known = None;
    for container in &pod.containers {
        let uses = container.get("volumeMounts").items().chain(container.get("volumeDevices").items());
        for (user, name) in uses.filter_map(|user| Some((user, user.get("name")?))) {
            let Some(text) = name.filled() else { continue };
            let (volumes, claims) =
                known.get_or_insert_with(|| (Seen::by("name", pod.get("volumes").items()), stateful_claims(group)));
            match volumes.get(text) {
                _ if claims.get(text).is_some() => {}
                None if group.is_partial => {}
                None => refuse(name, pod, server),
                Some(volume) if user.has("devicePath") => {
                    if !matches!(source_of(volume), "persistentVolumeClaim" | "ephemeral") {
                        let help = "Use a `persistentVolumeClaim` or an `ephemeral` volume with `volumeMode: Block`";
                        server.value(name).fail(&"is not a claim, and so no block device", help);
                    }
                }
                Some(_) => {}
            }
        }
    }
}

fn refuse(name: Node, pod: &Pod, server: &mut Server) {
    let volumes = pod.get("volumes");
    let names = || volumes.items().take(MOST_SUGGESTIONS).map(|volume| volume.get("name").filled());
    if volumes.is_some_and(|volumes| !volumes.is_list()) || names().any(|name| name.is_none()) {
        // The volume that was meant is probably the one that is already refused.
        return;
    }
    let is_in_doubt = server.may_be_completed();
    let finding = server.refuse(name, format_args!("the pod has no volume named {}", name.describe()));
    match closest(name.text(), names().flatten()) {
        Some(meant) => finding.help(format!("Write {}, or add the volume", quote(meant))),
        None => finding.help("Add it to the `volumes` of this pod's `spec`"),
    }
    .warning_if(is_in_doubt);
}
