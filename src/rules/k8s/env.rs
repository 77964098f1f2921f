use super::downward::{self, Use};
use super::gates::Gate;
use super::seen::Seen;
use super::syntax::{self, DATA_KEY_HELP, RELATIVE_PATH_HELP};
use super::{Server, server::name_of};
use crate::document::{Lookup, Node};
use crate::kube::name::Shape;
use crate::rules::{Context, Reporter};
use crate::workload::Group;

rule! {
    /// An environment variable's name or source is not valid.
    ///
    /// A name is printable ASCII without `=`. A variable has a `value` or one source under `valueFrom`. A Secret or a
    /// ConfigMap is named in lower case, and only some fields of a pod can be read with `fieldRef`.
    ///
    /// ```yaml fails container
    /// env: [{name: HF_TOKEN, valueFrom: {secretKeyRef: {name: HF_TOKEN, key: token}}}]
    /// ```
    /// ```yaml passes container
    /// env: [{name: HF_TOKEN, valueFrom: {secretKeyRef: {name: hf-token, key: token}}}]
    /// ```
    id: "k8s/invalid-env",
    severity: Error,
    gate: ApiServer,
    follows: "kube-apiserver 1.34",
    checks: [Pod(check)],
}

const SOURCES: [&str; 5] = ["fieldRef", "resourceFieldRef", "configMapKeyRef", "secretKeyRef", "fileKeyRef"];

fn check(group: &Group, cx: &Context, report: &mut Reporter) {
    let (pod, server) = (&group.pod, &mut Server::of_pod(cx, report));
    let mut volumes = None;
    for container in &pod.containers {
        for variable in container.get("env").items() {
            let name = server.field(variable, "name").required().valid();
            check_name(name, server);
            if let Some(file) = variable.get("valueFrom").and_then(|from| check_source(variable, from, server)) {
                check_file(file, volumes.get_or_insert_with(|| Seen::by("name", pod.get("volumes").items())), server);
            }
        }
        for source in container.get("envFrom").items() {
            check_name(source.get("prefix"), server);
            let reference = server.exactly_one(source, &["configMapRef", "secretRef"]);
            let mut name = server.field(reference, "name");
            // The server checks this name as if it were a `generateName`.
            let stem = name.required().valid().str().and_then(|name| name.strip_suffix('-'));
            if stem.is_none_or(|stem| Shape::DnsSubdomain.check(stem).is_err()) {
                name.object_name();
            }
        }
    }
}

fn check_name(name: Option<Node>, server: &mut Server) {
    let Some((node, text)) = name.zip(name.filled()) else { return };
    let is_plain = syntax::data_key(text).is_none() && !text.starts_with(|first: char| first.is_ascii_digit());
    if is_plain {
        return;
    }
    if text.contains('=') {
        server.value(node).fail(&"has `=`", "Put only the name here, and the rest in `value`");
    } else if !text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        server.value(node).fail(&"is not all printable ASCII", "Use letters, digits and `_`");
    } else if text.len() <= 253 {
        let fault = format_args!("{} is not a plain name for a variable", node.describe());
        let help = "Use letters, digits, `_`, `-` and `.`, and start with no digit";
        server.refuse_unless(Gate::RELAXED_ENV_NAMES, node, fault, help);
    }
}

/// Gives a `fileKeyRef` back, since that needs the pod's volumes.
fn check_source<'a>(variable: Node<'a>, from: Node<'a>, server: &mut Server) -> Option<Node<'a>> {
    if variable.get("value").filled().is_some() {
        let fault = format_args!("{} has both `value` and `valueFrom`", name_of(variable));
        server.refuse_key(from, fault).help("Keep one of them");
        return None;
    }
    let sources = if server.has(Gate::ENV_FILES) { &SOURCES[..] } else { &SOURCES[..4] };
    if let Some(file) = from.get("fileKeyRef")
        && !sources.iter().any(|source| from.has(source))
    {
        let fault = "`fileKeyRef` is dropped, which leaves the variable no source";
        server.refuse_unless(Gate::ENV_FILES, file, fault, "Read the file in the container's command");
        return None;
    }
    let source = server.exactly_one(from, sources)?;
    match source.key() {
        "fieldRef" => downward::check_field(source, Use::Variable, server),
        "resourceFieldRef" => downward::check_resource(source, Use::Variable, server),
        "fileKeyRef" => return Some(source),
        _ => {
            server.field(source, "name").required().object_name();
            server.field(source, "key").required().passes(syntax::data_key, DATA_KEY_HELP);
        }
    }
    None
}

fn check_file<'a>(file: Node<'a>, volumes: &Seen<'a>, server: &mut Server) {
    let key = server.field(file, "key").required().valid();
    check_name(key, server);
    server.field(file, "path").required().passes(syntax::backstep, RELATIVE_PATH_HELP);
    let mut volume = server.field(file, "volumeName");
    let name = volume.required().dns_label().valid().str();
    if name.and_then(|name| volumes.get(name)).is_none_or(|volume| super::volume::source_of(volume) != "emptyDir") {
        volume.fail(&"is not an `emptyDir` volume of the pod", "Name an `emptyDir` that an init container writes to");
    }
}
