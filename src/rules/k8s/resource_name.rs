use super::Server;
use crate::diagnostic::words::{closest, quote};
use crate::document::{Lookup, Node};
use crate::kube::resource::{CPU, EPHEMERAL_STORAGE, MEMORY, NVIDIA_GPU, is_huge_pages};
use crate::kube::{Quantity, label};
use crate::rules::{Context, Reporter};
use crate::workload::Group;

rule! {
    /// A container asks for a resource by a name that Kubernetes does not allow.
    ///
    /// Without a domain there are only `cpu`, `memory`, `ephemeral-storage` and `hugepages-<size>`. A device goes by
    /// its vendor's name for it.
    ///
    /// ```yaml fails container
    /// resources: {limits: {gpu: 1}}
    /// ```
    /// ```yaml passes container
    /// resources: {limits: {nvidia.com/gpu: 1}}
    /// ```
    id: "k8s/resource-name",
    severity: Error,
    gate: ApiServer,
    follows: "kube-apiserver 1.34",
    checks: [Pod(check)],
}

/// A quota counts a device under this prefix, so the name must leave room for it.
const QUOTA_PREFIX: &str = "requests.";

fn check(group: &Group, cx: &Context, report: &mut Reporter) {
    let server = &mut Server::of_pod(cx, report);
    super::resource_lists(&group.pod).for_each(|list| check_names(list, server));
}

pub(super) fn check_names(list: Node, server: &mut Server) {
    list.entries().filter(|entry| !is_valid(entry.key())).for_each(|entry| refuse(entry, server));
}

/// Other rules pass over a resource whose name is refused.
pub(super) fn is_valid(name: &str) -> bool {
    matches!(name, CPU | MEMORY | EPHEMERAL_STORAGE | NVIDIA_GPU)
        || label::check_key(name).is_ok()
            && match name.split_once('/') {
                None => page_size(name).is_some(),
                Some(_) if is_huge_pages(name) => false,
                Some(_) if name.contains("kubernetes.io/") => true,
                Some((domain, _)) => !name.starts_with(QUOTA_PREFIX) && domain.len() + QUOTA_PREFIX.len() <= 253,
            }
}

pub(super) fn page_size(name: &str) -> Option<Quantity> {
    Quantity::parse(name.strip_prefix("hugepages-")?).filter(|size| size.is_positive() && size.is_whole())
}

fn refuse(entry: Node, server: &mut Server) {
    let (name, shown) = (entry.key(), quote(entry.key()));
    let (fault, help) = match label::check_key(name) {
        Err(fault) => (fault.to_string(), fault.help()),
        Ok(()) if name.starts_with("hugepages") => {
            ("names no page size".to_owned(), "Write `hugepages-2Mi` or `hugepages-1Gi`")
        }
        Ok(()) if name.contains('/') => {
            ("is not one that a device can have".to_owned(), "Write it as `vendor.example/device`")
        }
        Ok(()) => (
            "is not built in and has no domain".to_owned(),
            "Use `cpu`, `memory`, `ephemeral-storage`, or a device such as `nvidia.com/gpu`",
        ),
    };
    let finding = server.refuse_key(entry, format_args!("the resource name {shown} {fault}"));
    finding.help(meant_by(name).map_or_else(|| help.to_owned(), |meant| format!("Write `{meant}`")));
}

fn meant_by(name: &str) -> Option<String> {
    let lower = name.to_ascii_lowercase();
    let bare = lower.strip_prefix(QUOTA_PREFIX).or_else(|| lower.strip_prefix("limits.")).unwrap_or(&lower);
    let meant = match bare {
        _ if is_valid(bare) => bare,
        "mem" | "ram" => MEMORY,
        "disk" | "storage" => EPHEMERAL_STORAGE,
        _ if bare.contains("gpu") && !bare.contains("amd") && !bare.contains("intel") => NVIDIA_GPU,
        _ => closest(bare, [CPU, MEMORY, EPHEMERAL_STORAGE])?,
    };
    Some(meant.to_owned())
}
