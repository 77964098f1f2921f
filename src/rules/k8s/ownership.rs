use super::Server;
use super::seen::Seen;
use crate::document::{Lookup, Node};
use crate::kube::Kind;
use crate::rules::{Context, Reporter};
use crate::workload::{Group, Owner};

rule! {
    /// An owner reference or a finalizer is not valid.
    ///
    /// A reference needs its owner's `apiVersion`, `kind`, `name` and `uid`, and only one can be the controller. A
    /// finalizer of your own has a domain.
    ///
    /// ```yaml fails
    /// {apiVersion: v1, kind: Namespace, metadata: {name: ml, finalizers: [cleanup]}}
    /// ```
    /// ```yaml passes
    /// {apiVersion: v1, kind: Namespace, metadata: {name: ml, finalizers: [example.com/cleanup]}}
    /// ```
    id: "k8s/invalid-metadata",
    severity: Error,
    gate: ApiServer,
    follows: "kube-apiserver 1.34",
    checks: [Object(check_object), Pod(check_template)],
}

fn check_object(cx: &Context, report: &mut Reporter) {
    if cx.object.kind.is_some_and(Kind::is_file_only) {
        return;
    }
    let (metadata, server) = (cx.object.metadata(), &mut Server::of_object(cx, report));
    let (mut controller, mut uids) = (None, Seen::default());
    for owner in metadata.get("ownerReferences").items() {
        let same_uid = uids.add(owner.get("uid").str().unwrap_or_default(), owner);
        if let Some(first) = same_uid.filter(|&first| is_same_reference(first, owner)) {
            let message = "The owner reference stands twice, so the API server warns and drops one";
            server.report.at(owner, message).warning().related(first, "it first stands here").help("Remove one");
            continue;
        }
        check_owner(owner, server);
        if let Some(flag) = owner.get("controller").filter(|flag| flag.is_true())
            && let Some(first) = controller.replace(flag)
        {
            server.refuse(flag, "the object has two controllers").related(first, "the other one").help("Keep one");
        }
    }
    let needs_domain = cx.object.kind.is_some_and(|kind| matches!(kind.group(), "" | "apps" | "batch"));
    check_finalizers(metadata, needs_domain, server);
    if cx.object.is(Kind::Namespace) {
        check_finalizers(cx.object.spec(), true, server);
    }
}

/// Kubernetes' own controllers copy a template's finalizers to each pod.
fn check_template(group: &Group, cx: &Context, report: &mut Reporter) {
    if !matches!(group.owner, Owner::Nobody | Owner::Operator) {
        check_finalizers(group.pod.metadata, true, &mut Server::of_object(cx, report).later("pods"));
    }
}

fn is_same_reference(one: Node, other: Node) -> bool {
    let fields = ["apiVersion", "kind", "name", "controller", "blockOwnerDeletion"];
    fields.iter().all(|key| one.get(key).map(Node::text) == other.get(key).map(Node::text))
}

fn check_owner(owner: Node, server: &mut Server) {
    let no_version = |text: &str| (text.ends_with('/') || text.matches('/').count() > 1).then_some("names no version");
    server.field(owner, "apiVersion").required().passes(no_version, "Write it as `batch/v1`");
    let mut kind = server.field(owner, "kind");
    if kind.required().valid().str() == Some("Event") && owner.get("apiVersion").str() == Some("v1") {
        kind.fail(&"cannot own anything", "Remove the reference");
    }
    server.field(owner, "name").required();
    server.field(owner, "uid").required();
}

fn check_finalizers(holder: Option<Node>, needs_domain: bool, server: &mut Server) {
    let finalizers = holder.get("finalizers").items();
    let orphans = finalizers.clone().any(|finalizer| finalizer.text() == "orphan");
    for finalizer in finalizers {
        match server.value(finalizer).qualified_name().valid().str() {
            Some("foregroundDeletion") if orphans => server.value(finalizer).fail(&"contradicts `orphan`", "Keep one"),
            None | Some("kubernetes" | "orphan" | "foregroundDeletion") => {}
            Some(name) if name.contains('/') => {}
            Some(_) => {
                let fault = format!("The finalizer {} has no domain", finalizer.describe());
                let finding = match needs_domain {
                    true => server.refuse(finalizer, fault),
                    false => server.report.at(finalizer, fault + ", so it may clash with another's").warning(),
                };
                finding.help("Write it as `example.com/name`");
            }
        }
    }
}
