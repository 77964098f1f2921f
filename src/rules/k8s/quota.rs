use super::{Server, selector};
use crate::diagnostic::words::quote;
use crate::document::{Lookup, Node};
use crate::kube::resource::{CPU, EPHEMERAL_STORAGE, MEMORY, is_extended, is_huge_pages};
use crate::kube::{Amounts, Kind, label};
use crate::rules::{Context, Reporter};

rule! {
    /// A ResourceQuota counts something that Kubernetes does not know, or has scopes that do not fit.
    ///
    /// A device is counted as `requests.nvidia.com/gpu`. A quota with a scope counts only pods and their CPU and memory.
    ///
    /// ```yaml fails
    /// {apiVersion: v1, kind: ResourceQuota, metadata: {name: team}, spec: {hard: {requests.gpu: 8}}}
    /// ```
    /// ```yaml passes
    /// {apiVersion: v1, kind: ResourceQuota, metadata: {name: team}, spec: {hard: {requests.nvidia.com/gpu: 8}}}
    /// ```
    id: "k8s/invalid-quota",
    severity: Error,
    gate: ApiServer,
    follows: "kube-apiserver 1.34",
    checks: [Kinds(&[Kind::ResourceQuota], check)],
}

const COUNTED_OBJECTS: [&str; 9] = [
    "pods",
    "services",
    "services.nodeports",
    "services.loadbalancers",
    "secrets",
    "configmaps",
    "persistentvolumeclaims",
    "replicationcontrollers",
    "resourcequotas",
];
/// The first four are two pairs of opposites.
const SCOPES: [&str; 7] = [
    "Terminating",
    "NotTerminating",
    "BestEffort",
    "NotBestEffort",
    "CrossNamespacePodAffinity",
    "PriorityClass",
    "VolumeAttributesClass",
];

fn check(cx: &Context, report: &mut Reporter) {
    let (spec, server) = (cx.object.spec(), &mut Server::of_object(cx, report));
    let hard = spec.get("hard");
    check_resource_list(hard, server);
    let expressions = spec.at(&["scopeSelector", "matchExpressions"]).items();
    check_scopes(&spec.get("scopes").items().collect::<Vec<_>>(), hard, server);
    let named = expressions.clone().filter_map(|expression| server.field(expression, "scopeName").required().valid());
    check_scopes(&named.collect::<Vec<_>>(), hard, server);
    for expression in expressions {
        let is_flag = SCOPES[..5].contains(&expression.get("scopeName").str().unwrap_or_default());
        selector::check_operator(expression, if is_flag { &["Exists"] } else { &selector::OPERATORS[..4] }, server);
    }
}

/// Names that have a domain or are built in, with amounts that are not negative, and whole where they count things.
fn check_resource_list(list: Option<Node>, server: &mut Server) {
    for amount in Amounts::new(list).iter() {
        let (name, shown) = (amount.name, quote(amount.name));
        if let Err(fault) = label::check_key(name) {
            server.refuse_key(amount.node, format_args!("the resource name {shown} {fault}")).help(fault.help());
        } else if !name.contains('/') && !is_built_in(name) {
            server
                .refuse_key(amount.node, format_args!("the resource name {shown} is not built in and has no domain"))
                .help("Use a name such as `requests.cpu`, `limits.memory` or `requests.nvidia.com/gpu`");
        } else if amount.quantity.is_negative() {
            server.value(amount.node).fail(&"is negative", "Use 0 or more");
        } else if !amount.quantity.is_whole() && (COUNTED_OBJECTS.contains(&name) || is_extended(name)) {
            server.value(amount.node).fail(&"is not a whole number", "Use a whole number");
        }
    }
}

fn is_built_in(name: &str) -> bool {
    let requested = name.strip_prefix("requests.").unwrap_or(name);
    matches!(name.strip_prefix("limits.").unwrap_or(requested), CPU | MEMORY | EPHEMERAL_STORAGE)
        || requested == "storage"
        || is_huge_pages(requested)
        || COUNTED_OBJECTS.contains(&name)
}

fn check_scopes(scopes: &[Node], hard: Option<Node>, server: &mut Server) {
    let mut is_present = [false; SCOPES.len()];
    for &scope in scopes {
        let mut field = server.value(scope);
        let known = field.one_of(&SCOPES).valid().str();
        let Some(index) = SCOPES.iter().position(|&scope| Some(scope) == known) else { continue };
        if std::mem::replace(&mut is_present[index], true) {
            continue;
        }
        if index < 4 && is_present[index ^ 1] {
            field.fail(&format_args!("contradicts `{}`", SCOPES[index ^ 1]), "Keep one of them");
        } else if let Some(other) = hard.entries().find(|entry| !is_in_scope(entry.key(), scope.text())) {
            field.fail(&format_args!("cannot count {}", quote(other.key())), "Move that to a quota with no scope");
        }
    }
}

fn is_in_scope(resource: &str, scope: &str) -> bool {
    let bare = resource.strip_prefix("requests.").or_else(|| resource.strip_prefix("limits.")).unwrap_or(resource);
    match scope {
        _ if resource.contains('/') || resource == "storage" || !is_built_in(resource) => true,
        "VolumeAttributesClass" => matches!(resource, "persistentvolumeclaims" | "requests.storage"),
        "BestEffort" => resource == "pods",
        _ => matches!(bare, "pods" | CPU | MEMORY),
    }
}
