//! Small grammars that several fields share. Each function gives a clause that says what is wrong, if anything is.

use std::net::Ipv6Addr;

use crate::kube::name::{NameFault, Shape};

pub(super) const RELATIVE_PATH_HELP: &str = "Write a path with no leading `/` and no `..`";
pub(super) const PORT_NAME_HELP: &str =
    "Use up to 15 lower-case letters, digits and inner `-`, with at least one letter";
pub(super) const DATA_KEY_HELP: &str = "Use up to 253 letters, digits, `-`, `_` and `.`";
pub(super) const PORTS: std::ops::RangeInclusive<i64> = 1..=65_535;

/// The clause of the first condition that holds.
pub(super) fn first_fault(faults: &[(bool, &'static str)]) -> Option<&'static str> {
    faults.iter().find(|(holds, _)| *holds).map(|&(_, clause)| clause)
}

pub(super) fn backstep(path: &str) -> Option<&'static str> {
    path.split('/').any(|step| step == "..").then_some("has `..`")
}

/// A path that stays below where it starts.
pub(super) fn relative_path(path: &str) -> Option<&'static str> {
    path.starts_with('/').then_some("is absolute").or_else(|| backstep(path))
}

/// A file in a volume that the kubelet fills. It keeps the names that start with `..` for itself.
pub(super) fn projected_path(path: &str) -> Option<&'static str> {
    relative_path(path).or_else(|| path.starts_with("..").then_some("starts with `..`"))
}

pub(super) fn port_name(name: &str) -> Option<&'static str> {
    first_fault(&[
        (!name.bytes().all(|b| matches!(b, b'a'..=b'z' | b'0'..=b'9' | b'-')), "has more than a-z, 0-9 and `-`"),
        (!name.bytes().any(|byte| byte.is_ascii_lowercase()), "is a name with no letter"),
        (name.len() > 15, "has more than 15 characters"),
        (name.starts_with('-') || name.ends_with('-'), "starts or ends with `-`"),
        (name.contains("--"), "has `--`"),
    ])
}

/// A key of a ConfigMap or a Secret.
pub(super) fn data_key(key: &str) -> Option<&'static str> {
    first_fault(&[
        (
            !key.bytes().all(|b| b.is_ascii_alphanumeric() || b"-_.".contains(&b)),
            "has a character that no key may have",
        ),
        (key == "." || key.starts_with(".."), "is `.` or starts with `..`"),
        (key.len() > 253, "has more than 253 characters"),
    ])
}

/// The server lets leading zeros through, which the standard library does not.
pub(super) fn ip_address(address: &str) -> Option<&'static str> {
    let is_octet = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit()) && part.parse::<u8>().is_ok();
    let is_v4 = |text: &str| text.split('.').count() == 4 && text.split('.').all(is_octet);
    let is_v6 = |text: &str| {
        let groups = text.split(':').map(|group| {
            let zeros = group.len() - group.trim_start_matches('0').len();
            &group[zeros.min(group.len().saturating_sub(1))..]
        });
        groups.collect::<Vec<_>>().join(":").parse::<Ipv6Addr>().is_ok()
    };
    let is_valid = match address.rsplit_once(':') {
        None => is_v4(address),
        Some((head, tail)) if is_v4(tail) => is_v6(&format!("{head}:0:0")),
        Some(_) => is_v6(address),
    };
    (!is_valid).then_some("is not an IP address")
}

/// Lower-case letters and digits, with `-` and `_` between them.
pub(super) fn is_snake_word(word: &str) -> bool {
    let is_edge = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    word.starts_with(is_edge) && word.ends_with(is_edge) && word.chars().all(|c| is_edge(c) || c == '-' || c == '_')
}

pub(super) fn padding(text: &str) -> Option<&'static str> {
    (text.trim() != text).then_some("starts or ends with a blank")
}

/// Why a text is not `domain/path`, as a clause that follows it.
pub(in crate::rules) fn manager_fault(manager: &str) -> Option<String> {
    let Some((domain, path)) = manager.split_once('/').filter(|(_, path)| !path.is_empty()) else {
        return Some("is not of the form `domain/path`".to_owned());
    };
    let stray = path.chars().find(|&c| !c.is_ascii_alphanumeric() && !"/-._~%!$&'()*+,;=:".contains(c));
    match Shape::DnsSubdomain.check(domain) {
        Err(fault) => Some(format!("has a domain that {fault}")),
        Ok(()) => stray.map(|stray| NameFault::Character(stray).to_string()),
    }
}
