//! The downward API: a pod's own fields and resources, as variables or as files.

use super::Server;
use crate::document::{Lookup, Node};
use crate::kube::resource::{CPU, is_huge_pages};
use crate::kube::{Quantity, label};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Use {
    Variable,
    File,
}

const VARIABLE_FIELDS: [&str; 9] = [
    "metadata.name",
    "metadata.namespace",
    "metadata.uid",
    "spec.nodeName",
    "spec.serviceAccountName",
    "status.hostIP",
    "status.hostIPs",
    "status.podIP",
    "status.podIPs",
];
const FILE_FIELDS: [&str; 5] =
    ["metadata.name", "metadata.namespace", "metadata.uid", "metadata.labels", "metadata.annotations"];
const RESOURCES: [&str; 6] = [
    "limits.cpu",
    "limits.memory",
    "limits.ephemeral-storage",
    "requests.cpu",
    "requests.memory",
    "requests.ephemeral-storage",
];

pub(super) fn check_field(reference: Node, used_as: Use, server: &mut Server) {
    server.field(reference, "apiVersion").unless_empty().one_of(&["v1"]);
    let mut path = server.field(reference, "fieldPath");
    let Some(text) = path.required().valid().str() else { return };
    let key_fault = match text.strip_suffix("']").and_then(|open| open.split_once("['")) {
        Some(("metadata.labels", key)) => label::check_key(key).err(),
        Some(("metadata.annotations", key)) => super::annotation::check_key(key).err(),
        _ if used_as == Use::File && FILE_FIELDS.contains(&text) => None,
        _ if text.starts_with("metadata.labels") || text.starts_with("metadata.annotations") => {
            return path.fail(&"does not name one entry", "Write it as `metadata.labels['key']`");
        }
        // An old name of `spec.nodeName`.
        _ if used_as == Use::Variable && text == "spec.host" => None,
        _ => {
            path.one_of(if used_as == Use::Variable { &VARIABLE_FIELDS } else { &FILE_FIELDS });
            None
        }
    };
    if let Some(fault) = key_fault {
        path.fail(&format_args!("names a key that {fault}"), fault.help());
    }
}

pub(super) fn check_resource(reference: Node, used_as: Use, server: &mut Server) {
    if used_as == Use::File {
        server.field(reference, "containerName").required();
    }
    let mut field = server.field(reference, "resource");
    let path = field.required().valid().str().unwrap_or_default();
    let resource = path.strip_prefix("limits.").or_else(|| path.strip_prefix("requests.")).unwrap_or_default();
    if !is_huge_pages(resource) && field.one_of(&RESOURCES).valid().is_none() {
        return;
    }
    if let Some(divisor) = reference.get("divisor").filter(|&divisor| !is_unit(divisor, resource)) {
        let help = if resource == CPU { "Use `1` or `1m`" } else { "Use `1`, or one unit such as `1Mi` or `1G`" };
        server.value(divisor).fail(&"is not one unit of that resource", help);
    }
}

/// The server prints the divisor in the notation that it was written in, and compares that text: `1024` is not `1Ki`.
fn is_unit(divisor: Node, resource: &str) -> bool {
    let Some(amount) = Quantity::from_node(divisor) else { return true };
    let text = divisor.str().unwrap_or_default().trim();
    let has_exponent = text.contains(['e', 'E']) && text.ends_with(|last: char| last.is_ascii_digit());
    let base: i64 = if text.ends_with('i') { 1024 } else { 1000 };
    let is_scaled = || match resource {
        CPU => amount == Quantity::millis(1),
        _ => (1..=6).any(|power| amount == Quantity::units(base.pow(power))),
    };
    amount.is_zero() || amount == Quantity::units(1) || (!has_exponent && is_scaled())
}
