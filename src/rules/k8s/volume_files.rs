//! Volumes whose files the kubelet writes: `configMap`, `secret`, `downwardAPI` and `projected`.

use super::downward::{self, Use};
use super::gates::Gate;
use super::seen::Seen;
use super::syntax::{self, RELATIVE_PATH_HELP};
use super::{Server, selector};
use crate::document::{Lookup, Node};

const PROJECTIONS: [&str; 6] =
    ["secret", "configMap", "downwardAPI", "serviceAccountToken", "clusterTrustBundle", "podCertificate"];
const CERTIFICATE_PATHS: [&str; 3] = ["credentialBundlePath", "keyPath", "certificateChainPath"];
const KEY_TYPES: [&str; 6] = ["RSA3072", "RSA4096", "ECDSAP256", "ECDSAP384", "ECDSAP521", "ED25519"];
const FULL_ACCESS: i64 = 0o777;

#[inline(never)]
pub(super) fn check(source: Node, server: &mut Server) {
    check_mode(source.get("defaultMode"), server);
    if source.key() != "projected" {
        for item in source.get("items").items() {
            check_item(item, source.key(), server);
        }
        return;
    }
    let mut paths = Seen::default();
    let is_kept = |key: &&str| match *key {
        "clusterTrustBundle" => server.has(Gate::CLUSTER_TRUST_BUNDLES),
        "podCertificate" => server.has(Gate::POD_CERTIFICATES),
        _ => true,
    };
    let kinds = PROJECTIONS.map(|key| Some(key).filter(is_kept).unwrap_or_default());
    for projection in source.get("sources").items() {
        if let Some(projection) = server.at_most_one(projection, &kinds) {
            check_projection(projection, &mut paths, server);
        }
    }
}

fn check_projection<'a>(projection: Node<'a>, paths: &mut Seen<'a>, server: &mut Server) {
    let mut claim = |path: Option<Node<'a>>, server: &mut Server| {
        if let Some((again, first)) = paths.repeat(path) {
            server.refuse_repeat(again, first, "the path");
        }
    };
    match projection.key() {
        "serviceAccountToken" => {
            server.field(projection, "expirationSeconds").within(600..=1 << 32);
            check_path(projection, server);
        }
        "clusterTrustBundle" => {
            if server.exactly_one(projection, &["name", "signerName"]).is_some_and(|by| by.key() == "name") {
                server.field(projection, "labelSelector").forbidden("beside `name`");
            } else {
                selector::check_operators(projection.get("labelSelector"), server);
            }
            claim(check_path(projection, server), server);
        }
        "podCertificate" => {
            server.field(projection, "signerName").required();
            server.field(projection, "keyType").required().one_of(&KEY_TYPES);
            server.field(projection, "maxExpirationSeconds").within(3600..=91 * 86_400);
            if CERTIFICATE_PATHS.iter().all(|key| projection.get(key).filled().is_none()) {
                server.field(projection, CERTIFICATE_PATHS[0]).required();
            }
            for key in CERTIFICATE_PATHS {
                claim(
                    server
                        .field(projection, key)
                        .unless_empty()
                        .passes(syntax::projected_path, RELATIVE_PATH_HELP)
                        .valid(),
                    server,
                );
            }
        }
        kind => {
            if kind != "downwardAPI" {
                server.field(projection, "name").required();
            }
            projection.get("items").items().for_each(|item| claim(check_item(item, kind, server), server));
        }
    }
}

/// Gives the item's path, if that is valid.
fn check_item<'a>(item: Node<'a>, kind: &str, server: &mut Server) -> Option<Node<'a>> {
    if kind != "downwardAPI" {
        server.field(item, "key").required();
    } else if let Some(reference) = server.exactly_one(item, &["fieldRef", "resourceFieldRef"]) {
        let check = if reference.key() == "fieldRef" { downward::check_field } else { downward::check_resource };
        check(reference, Use::File, server);
    }
    check_mode(item.get("mode"), server);
    check_path(item, server)
}

fn check_path<'a>(holder: Node<'a>, server: &mut Server) -> Option<Node<'a>> {
    server.field(holder, "path").required().passes(syntax::projected_path, RELATIVE_PATH_HELP).valid()
}

fn check_mode(mode: Option<Node>, server: &mut Server) {
    let Some((node, number)) = mode.zip(mode.int()).filter(|(_, number)| !(0..=FULL_ACCESS).contains(number)) else {
        return;
    };
    let finding = server.refuse(node, format_args!("the file mode {number} is outside 0 to 511, which is octal 0777"));
    match i64::from_str_radix(&number.to_string(), 8).ok().filter(|octal| (0..=FULL_ACCESS).contains(octal)) {
        Some(octal) => finding.help(format!("For octal, write `0{number}` in YAML, or `{octal}`")).replacement(
            format!("Write `{octal}`, which is octal 0{number}"),
            false,
            node,
            octal.to_string(),
        ),
        None => finding.help("Use a mode such as `0644`"),
    };
}
