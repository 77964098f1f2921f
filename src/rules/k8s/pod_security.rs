use crate::cluster::Found;
use crate::diagnostic::words::{and_list, quote};
use crate::document::{Lookup, Node};
use crate::kube::{Container, Kind, Pod};
use crate::rules::{Context, Reporter};
use crate::workload::Group;

rule! {
    /// A pod breaks the Pod Security Standard that its namespace enforces.
    ///
    /// The job is stored, and no pod is ever created. `baseline` forbids the host's namespaces, paths and ports,
    /// privilege, and capabilities such as `IPC_LOCK`. `restricted` also demands four settings; a webhook may add those,
    /// so their absence is a warning. So is a bare Pod or one with a runtime class, which a cluster may exempt.
    ///
    /// ```yaml cluster
    /// {apiVersion: v1, kind: Namespace, metadata: {name: ml, labels: {pod-security.kubernetes.io/enforce: baseline}}}
    /// ```
    /// ```yaml fails Job
    /// template: {spec: {hostIPC: true}}
    /// ```
    /// ```yaml passes Job
    /// template: {spec: {volumes: [{name: shm, emptyDir: {medium: Memory}}]}}
    /// ```
    id: "k8s/pod-security",
    severity: Error,
    gate: ApiServer,
    follows: "kube-apiserver 1.34, Pod Security admission",
    checks: [Pod(check)],
    needs_cluster: true,
}

const BASELINE_CAPABILITIES: &[&str] = &[
    "AUDIT_WRITE",
    "CHOWN",
    "DAC_OVERRIDE",
    "FOWNER",
    "FSETID",
    "KILL",
    "MKNOD",
    "NET_BIND_SERVICE",
    "SETFCAP",
    "SETGID",
    "SETPCAP",
    "SETUID",
    "SYS_CHROOT",
];
const RESTRICTED_VOLUME_FIELDS: &[&str] = &[
    "name",
    "configMap",
    "csi",
    "downwardAPI",
    "emptyDir",
    "ephemeral",
    "image",
    "persistentVolumeClaim",
    "projected",
    "secret",
];

fn check(group: &Group, cx: &Context, report: &mut Reporter) {
    let Found::Listed(namespace) = cx.namespace() else { return };
    let metadata = namespace.root.get("metadata");
    let Some(level @ ("baseline" | "restricted")) =
        metadata.get("labels").get("pod-security.kubernetes.io/enforce").str()
    else {
        return;
    };
    let pod = &group.pod;
    // Windows is spared much of `restricted`.
    let is_restricted = level == "restricted" && pod.get("os").get("name").str() != Some("windows");
    let standard = format!("`{level}` standard of namespace {}", quote(metadata.get("name").map_or("", Node::text)));
    // `restricted` grew until 1.23, and a namespace may pin an older one.
    let release = metadata.get("labels").get("pod-security.kubernetes.io/enforce-version").str();
    let is_pinned = release.and_then(|it| it.strip_prefix("v1.")?.parse::<u32>().ok()).is_some_and(|minor| minor < 23);
    let may_be_exempt = is_pinned || cx.object.is(Kind::Pod) || pod.get("runtimeClassName").is_some();
    let is_in_doubt =
        may_be_exempt || namespace.is_in_other_file || cx.facts.namespace.is_none() || cx.object.kind.is_none();
    for node in forbidden(pod, is_restricted) {
        let what = if node.key().is_empty() {
            format!("the capability {}", node.describe())
        } else {
            format!("this `{}`", node.key())
        };
        report
            .at(node, format!("The {standard} forbids {what}, so no pod is created"))
            .help("Do without it, or use a namespace that allows it")
            .warning_if(is_in_doubt || group.is_partial);
    }
    if is_restricted && !group.is_partial {
        for container in &pod.containers {
            let lacking = lacking(container, pod);
            if !lacking.is_empty() {
                let message = format!("The {standard} demands {}, so no pod is created", and_list(lacking));
                report
                    .at_field(container.node, "securityContext", message)
                    .help("Add them to the container's `securityContext`")
                    .warning();
            }
        }
    }
}

#[inline(never)]
fn forbidden<'a>(pod: &Pod<'a>, is_restricted: bool) -> Vec<Node<'a>> {
    let mut found: Vec<_> =
        ["hostNetwork", "hostPID", "hostIPC"].iter().filter_map(|key| pod.get(key)).filter(|it| it.is_true()).collect();
    let is_forbidden_source = |source: &Node| {
        !source.is_null()
            && (source.key() == "hostPath" || is_restricted && !RESTRICTED_VOLUME_FIELDS.contains(&source.key()))
    };
    found.extend(pod.get("volumes").items().flat_map(Lookup::entries).filter(is_forbidden_source));
    for holder in pod.containers.iter().map(|container| container.node).chain(pod.spec) {
        let context = holder.get("securityContext");
        let capabilities = if is_restricted { &["NET_BIND_SERVICE"] } else { BASELINE_CAPABILITIES };
        found
            .extend(context.at(&["capabilities", "add"]).items().filter(|added| !capabilities.contains(&added.text())));
        found.extend(
            holder.get("ports").items().filter_map(|port| port.get("hostPort")).filter(|port| port.int() > Some(0)),
        );
        found.extend(context.entries().filter(|field| match field.key() {
            "privileged" => field.is_true(),
            "seccompProfile" | "appArmorProfile" => field.get("type").str() == Some("Unconfined"),
            "allowPrivilegeEscalation" => is_restricted && field.is_true(),
            "runAsUser" => is_restricted && field.int() == Some(0) && pod.get("hostUsers").bool() != Some(false),
            _ => false,
        }));
    }
    found
}

#[inline(never)]
fn lacking(container: &Container, pod: &Pod) -> Vec<&'static str> {
    let own = container.get("securityContext");
    let inherited = |field| own.get(field).or(pod.get("securityContext").get(field));
    let demands = [
        ("`allowPrivilegeEscalation: false`", own.has("allowPrivilegeEscalation")),
        ("`capabilities: {drop: [ALL]}`", own.at(&["capabilities", "drop"]).items().any(|it| it.text() == "ALL")),
        ("`runAsNonRoot: true`", inherited("runAsNonRoot").is_true() || pod.get("hostUsers").bool() == Some(false)),
        ("`seccompProfile: {type: RuntimeDefault}`", inherited("seccompProfile").is_some()),
    ];
    demands.into_iter().filter(|(_, is_met)| !is_met).map(|(demand, _)| demand).collect()
}
