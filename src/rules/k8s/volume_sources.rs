//! What each kind of volume demands, apart from those whose files the kubelet writes.

use super::container::PULL_POLICIES;
use super::gates::Gate;
use super::syntax::{self, RELATIVE_PATH_HELP};
use super::{Server, volume_files};
use crate::diagnostic::words::quote;
use crate::document::{Lookup, Node};
use crate::kube::Quantity;
use crate::kube::name::Shape;

pub(super) const NAMES: [&str; 30] = [
    "emptyDir",
    "persistentVolumeClaim",
    "configMap",
    "secret",
    "hostPath",
    "projected",
    "downwardAPI",
    "csi",
    "nfs",
    "ephemeral",
    "image",
    "awsElasticBlockStore",
    "azureDisk",
    "azureFile",
    "cephfs",
    "cinder",
    "fc",
    "flexVolume",
    "flocker",
    "gcePersistentDisk",
    "gitRepo",
    "glusterfs",
    "iscsi",
    "photonPersistentDisk",
    "portworxVolume",
    "quobyte",
    "rbd",
    "scaleIO",
    "storageos",
    "vsphereVolume",
];
const HOST_PATH_TYPES: [&str; 7] =
    ["Directory", "DirectoryOrCreate", "File", "FileOrCreate", "Socket", "CharDevice", "BlockDevice"];
const BYTE: std::ops::RangeInclusive<i64> = 0..=255;

fn required_fields(source: &str) -> &'static [&'static str] {
    match source {
        "persistentVolumeClaim" => &["claimName"],
        "configMap" => &["name"],
        "secret" => &["secretName"],
        "hostPath" => &["path"],
        "csi" | "flexVolume" => &["driver"],
        "nfs" => &["server", "path"],
        "ephemeral" => &["volumeClaimTemplate"],
        "awsElasticBlockStore" | "cinder" | "portworxVolume" => &["volumeID"],
        "azureDisk" => &["diskName", "diskURI"],
        "azureFile" => &["secretName", "shareName"],
        "cephfs" => &["monitors"],
        "gcePersistentDisk" => &["pdName"],
        "gitRepo" => &["repository"],
        "glusterfs" => &["endpoints", "path"],
        "iscsi" => &["targetPortal", "iqn"],
        "photonPersistentDisk" => &["pdID"],
        "quobyte" => &["registry", "volume"],
        "rbd" => &["monitors", "image"],
        "scaleIO" => &["gateway", "system", "volumeName"],
        "storageos" => &["volumeName"],
        "vsphereVolume" => &["volumePath"],
        _ => &[],
    }
}

pub(super) fn check(source: Node, server: &mut Server) {
    for key in required_fields(source.key()) {
        server.field(source, key).required();
    }
    match source.key() {
        "emptyDir" => {
            if source.get("sizeLimit").and_then(Quantity::from_node).is_some_and(Quantity::is_negative) {
                server.field(source, "sizeLimit").fail(&"is negative", "Use an amount such as `16Gi`");
            }
            if source.has("mode") && server.has(Gate::EMPTY_DIR_MODE) {
                server.field(source, "mode").within(0..=0o1777);
            }
        }
        "configMap" | "secret" | "downwardAPI" | "projected" => volume_files::check(source, server),
        "hostPath" => {
            server.field(source, "path").passes(syntax::backstep, "Write the path without `..`");
            server.field(source, "type").unless_empty().one_of(&HOST_PATH_TYPES);
        }
        "nfs" => {
            let is_relative = |path: &str| (!path.starts_with('/')).then_some("is not absolute");
            server.field(source, "path").unless_empty().passes(is_relative, "Start it with `/`");
        }
        "csi" => {
            let driver =
                |name: &str| Shape::DnsSubdomain.check(&name.to_ascii_lowercase()).err().map(|_| "is not a DNS name");
            server
                .field(source, "driver")
                .unless_empty()
                .no_longer_than(63)
                .passes(driver, "Name the driver as in `s3.csi.aws.com`");
            server.field(source.get("nodePublishSecretRef"), "name").required().object_name();
        }
        "image" => {
            server.later_if(server.cx.kubernetes().0 < 37, "pods").field(source, "reference").required();
            server.field(source, "pullPolicy").unless_empty().one_of(&PULL_POLICIES);
        }
        _ => check_in_tree_driver(source, server),
    }
}

#[inline(never)]
fn check_in_tree_driver(source: Node, server: &mut Server) {
    match source.key() {
        "awsElasticBlockStore" | "gcePersistentDisk" => drop(server.field(source, "partition").within(BYTE)),
        "azureDisk" => check_azure_disk(source, server),
        "cinder" => drop(server.field(source.get("secretRef"), "name").required()),
        "fc" => check_fibre_channel(source, server),
        "flexVolume" => {
            for option in source.get("options").entries().filter(|option| is_reserved(option.key())) {
                let fault = format_args!("the option {} is in a domain that Kubernetes keeps", quote(option.key()));
                server.refuse_key(option, fault).help("Rename the option");
            }
        }
        "flocker" => {
            let [name, uuid] = ["datasetName", "datasetUUID"].map(|key| source.get(key).filled().is_some());
            if name == uuid {
                server.refuse(source, "`flocker` needs either `datasetName` or `datasetUUID`").help("Set one of them");
            }
            server
                .field(source, "datasetName")
                .passes(|name| name.contains('/').then_some("has `/`"), "Remove the `/`");
        }
        "gitRepo" => drop(server.field(source, "directory").passes(syntax::relative_path, RELATIVE_PATH_HELP)),
        "iscsi" => check_iscsi(source, server),
        "quobyte" => {
            server
                .field(source, "registry")
                .unless_empty()
                .passes(host_ports, "Write `host:port`, with commas between several");
            server.field(source, "tenant").no_longer_than(64);
        }
        "storageos" => {
            server.field(source, "volumeName").unless_empty().dns_label();
            server.field(source, "volumeNamespace").unless_empty().dns_label();
            server.field(source.get("secretRef"), "name").required();
        }
        _ => {}
    }
}

fn check_azure_disk(disk: Node, server: &mut Server) {
    server.field(disk, "cachingMode").one_of(&["None", "ReadOnly", "ReadWrite"]);
    let kind = server.field(disk, "kind").one_of(&["Shared", "Dedicated", "Managed"]).valid();
    let start = if kind.str() == Some("Managed") { "/subscriptions/" } else { "https://" };
    let is_kind_refused = kind.is_none() && disk.has("kind");
    if !is_kind_refused && disk.get("diskURI").filled().is_some_and(|uri| !uri.starts_with(start)) {
        let help = "A `Managed` disk starts with `/subscriptions/`, and any other with `https://`";
        server.field(disk, "diskURI").fail(&format_args!("does not start with `{start}`"), help);
    }
}

fn check_fibre_channel(source: Node, server: &mut Server) {
    let [by_target, by_id] = ["targetWWNs", "wwids"].map(|key| !source.get(key).items().is_empty());
    if by_target == by_id {
        server.refuse(source, "`fc` needs either `targetWWNs` or `wwids`").help("Set one of them");
    } else if by_target {
        server.field(source, "lun").required().within(BYTE);
    }
}

fn check_iscsi(source: Node, server: &mut Server) {
    const HELP: &str = "Write it as `iqn.2001-04.com.example:disk`, or as an `eui.` or `naa.` name";
    server.field(source, "iqn").unless_empty().passes(iscsi_name, HELP);
    server.field(source, "initiatorName").passes(iscsi_name, HELP);
    server.field(source, "lun").within(BYTE);
    if source.get("chapAuthDiscovery").is_true() || source.get("chapAuthSession").is_true() {
        server.field(source, "secretRef").required();
    }
}

fn iscsi_name(name: &str) -> Option<&'static str> {
    let is_id =
        |id: &str, length: usize| id.len() == length + 1 && id.bytes().skip(1).all(|byte| byte.is_ascii_alphanumeric());
    let is_valid = match name.split_at_checked(3) {
        Some(("iqn", rest)) => is_qualified_iscsi_name(rest),
        Some(("eui", id)) => is_id(id, 16),
        Some(("naa", id)) => is_id(id, 32),
        _ => false,
    };
    (!is_valid).then_some("is not an iSCSI name")
}

/// `.yyyy-mm.domain:name`
fn is_qualified_iscsi_name(text: &str) -> bool {
    let Some((authority, name)) = text.split_once(':') else { return false };
    let Some((date, domain)) = authority.split_at_checked(9) else { return false };
    date.bytes()
        .zip(*b".0000-00.")
        .all(|(byte, model)| if model == b'0' { byte.is_ascii_digit() } else { byte == model })
        && !domain.is_empty()
        && domain.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-.".contains(&byte))
        && !name.is_empty()
        && !name.contains(|c: char| ",;*&$|".contains(c) || c.is_ascii_whitespace())
}

fn host_ports(list: &str) -> Option<&'static str> {
    let is_pair = |pair: &str| match pair.rsplit_once(':') {
        Some((host, _)) if host.starts_with('[') => host.ends_with(']'),
        Some((host, _)) => !host.contains(':'),
        None => false,
    };
    (!list.split(',').all(is_pair)).then_some("is not a list of hosts with ports")
}

fn is_reserved(option: &str) -> bool {
    let domain = format!(".{}", option.split('/').next().unwrap_or_default().to_ascii_lowercase());
    domain.ends_with(".kubernetes.io") || domain.ends_with(".k8s.io")
}
