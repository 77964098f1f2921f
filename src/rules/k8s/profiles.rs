//! Seccomp and AppArmor profiles, which a pod may state both in fields and in older annotations.

use super::seen::Seen;
use super::server::text_of;
use super::syntax::{self, RELATIVE_PATH_HELP};
use super::{Server, all_containers};
use crate::diagnostic::words::quote;
use crate::document::{Lookup, Node};
use crate::kube::Pod;
use crate::workload::{Group, Owner};

pub(super) const SECCOMP: &str = "seccompProfile";
pub(super) const APP_ARMOR: &str = "appArmorProfile";

/// An annotation that states a profile.
#[derive(Clone, Copy)]
pub(super) struct Annotated<'a> {
    pub annotation: Node<'a>,
    /// The field that has taken its place.
    pub field: &'static str,
    /// `None` for the whole pod.
    pub container: Option<&'a str>,
    /// The pod's `spec` or the container, if it has one of that name.
    pub holder: Option<Node<'a>>,
    /// The field as it is set there.
    pub profile: Option<Node<'a>>,
}

pub(super) fn annotated<'a>(pod: &Pod<'a>) -> Vec<Annotated<'a>> {
    let mut containers = None;
    let read = |annotation: Node<'a>| {
        let (field, container) = match annotation.key().split_once('/')? {
            ("seccomp.security.alpha.kubernetes.io", "pod") => (SECCOMP, None),
            ("container.seccomp.security.alpha.kubernetes.io", name) => (SECCOMP, Some(name)),
            ("container.apparmor.security.beta.kubernetes.io", name) => (APP_ARMOR, Some(name)),
            _ => return None,
        };
        let by_name = containers
            .get_or_insert_with(|| Seen::by("name", all_containers(pod).chain(pod.get("ephemeralContainers").items())));
        let holder = container.map_or(pod.spec, |name| by_name.get(name));
        Some(Annotated { annotation, field, container, holder, profile: holder.at(&["securityContext", field]) })
    };
    pod.metadata.get("annotations").entries().filter_map(read).collect()
}

impl Annotated<'_> {
    pub fn agrees_with(&self, profile: Node) -> bool {
        let value = self.annotation.text();
        match profile.get("type").str() {
            Some("Unconfined") => value == "unconfined",
            Some("RuntimeDefault") => {
                value == "runtime/default" || (value == "docker/default" && self.field == SECCOMP)
            }
            Some("Localhost") if let Some(name) = profile.get("localhostProfile").str() => {
                value.strip_prefix("localhost/") == Some(name)
            }
            // The field is refused for itself.
            _ => true,
        }
    }
}

pub(super) fn check_fields(context: Node, server: &mut Server) {
    for profile in [SECCOMP, APP_ARMOR].into_iter().filter_map(|key| context.get(key)) {
        let types = ["RuntimeDefault", "Localhost", "Unconfined"];
        let kind = server.field(profile, "type").required().one_of(&types).valid().str();
        let mut name = server.field(profile, "localhostProfile");
        match kind {
            // An empty path passes for seccomp.
            Some("Localhost") if profile.key() == SECCOMP && name.valid().is_some() => {
                name.passes(syntax::relative_path, RELATIVE_PATH_HELP);
            }
            Some("Localhost") => drop(name.required().passes(syntax::padding, "Remove the blank").no_longer_than(4095)),
            Some(_) => name.forbidden("unless `type` is `Localhost`"),
            None => {}
        }
    }
}

pub(super) fn check_annotations(group: &Group, server: &mut Server) {
    let of_pod = group.pod.get("securityContext").get(APP_ARMOR);
    let is_template = !matches!(group.owner, Owner::Nobody | Owner::Operator);
    for stated in annotated(&group.pod) {
        let Annotated { annotation, field, container, holder, profile } = stated;
        if let Some(name) = container
            && holder.is_none()
            && field == APP_ARMOR
        {
            let fault = format_args!("the annotation is for a container {} that the pod does not have", quote(name));
            server.refuse_key(annotation, fault).help("Name one of the pod's containers, or remove it");
            continue;
        }
        // In a Pod, the server first copies a usable annotation into the container's own field.
        let is_copied = !is_template && !matches!(annotation.text(), "" | "localhost/");
        let profile = if field == APP_ARMOR && !is_copied { profile.or(of_pod) } else { profile };
        let mut value = server.value(annotation);
        let help = "Use `runtime/default`, `unconfined` or `localhost/<profile>`";
        value.passes(if field == SECCOMP { seccomp_value } else { app_armor_value }, help);
        if text_of(annotation).is_some() && profile.is_some_and(|profile| !stated.agrees_with(profile)) {
            value.fail(&format_args!("differs from `securityContext.{field}`"), "Remove the annotation");
        }
    }
}

fn seccomp_value(value: &str) -> Option<&'static str> {
    match value.strip_prefix("localhost/") {
        Some(path) => syntax::relative_path(path),
        None => (!matches!(value, "runtime/default" | "docker/default" | "unconfined")).then_some("is no profile"),
    }
}

fn app_armor_value(value: &str) -> Option<&'static str> {
    let is_valid = matches!(value, "" | "runtime/default" | "unconfined") || value.starts_with("localhost/");
    (!is_valid).then_some("is no profile")
}
