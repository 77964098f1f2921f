//! The pod template that TorchX builds for a role's first replica.

use super::resource::Demand;
use super::{Resource, normalized};
use crate::cluster::labels::INSTANCE_TYPE;
use crate::document::{Arena, Lookup, Node};
use crate::kube::Quantity;
use crate::kube::resource::is_bytes;

const LONGEST_NAME: usize = 63;

pub(super) fn of_role<'a>(app: Node<'a>, role: Node<'a>, arena: Arena<'a>) -> Node<'a> {
    let resource = Resource::of_role(role, arena);
    let (volumes, mounts): (Vec<_>, Vec<_>) = volumes(role, arena).unzip();
    let container = arena.set(container(role, &resource, arena), &["volumeMounts"], arena.list(role, mounts));
    let selector = resource.instance_type.map(|name| ("nodeSelector", arena.map(name, [(INSTANCE_TYPE, name)])));
    let spec = [
        ("restartPolicy", arena.string(role, "Never")),
        ("schedulerName", arena.string(role, "volcano")),
        ("containers", arena.list(role, [container])),
        ("volumes", arena.list(role, volumes)),
    ];
    let label = |(key, holder): (&'a str, Node<'a>)| {
        holder.get("name").map(|name| (key, arena.string(name, &as_label_value(name.text()))))
    };
    let labels =
        [("torchx.pytorch.org/app-name", app), ("torchx.pytorch.org/role-name", role)].into_iter().filter_map(label);
    let metadata = arena.map(role, [("labels", arena.map(role, labels))]);
    arena.map(role, [("metadata", metadata), ("spec", arena.map(role, spec.into_iter().chain(selector)))])
}

/// TorchX's cleaning, which leaves a value invalid if it starts or ends with a sign.
fn as_label_value(name: &str) -> String {
    let cleaned = name.chars().map(|c| if c.is_ascii_alphanumeric() || c == '-' || c == '_' { c } else { '.' });
    cleaned.take(LONGEST_NAME).collect()
}

fn container<'a>(role: Node<'a>, resource: &Resource<'a>, arena: Arena<'a>) -> Node<'a> {
    let written_name = role.get("name").unwrap_or(role);
    // A name that is too long has a rule of its own, which counts the whole pod name.
    let stem: String = written_name.text().chars().take(LONGEST_NAME - 2).collect();
    let named = |entry: Node<'a>, key| arena.map(entry, [("name", arena.string(entry, entry.key())), (key, entry)]);
    let list_of = |field: &str, key| {
        arena.list(role.get(field).unwrap_or(role), role.get(field).entries().map(|entry| named(entry, key)))
    };
    let origin = role.get("resource").unwrap_or(role);
    let amounts = |amount: fn(&Demand<'a>) -> Quantity| {
        let entry = |demand: &Demand<'a>| {
            (demand.name, arena.string(demand.node, &amount(demand).canonical(is_bytes(demand.name))))
        };
        arena.map(origin, resource.demands.iter().map(entry))
    };
    let resources = [("requests", amounts(|demand| demand.request)), ("limits", amounts(|demand| demand.limit))];
    let fields = [
        ("name", arena.string(written_name, &normalized(&format!("{stem}-0")))),
        ("command", arena.list(role, role.get("entrypoint").into_iter().chain(role.get("args").items()))),
        ("env", list_of("env", "value")),
        ("ports", list_of("port_map", "containerPort")),
        ("resources", arena.map(origin, resources)),
    ];
    let image = role.get("image");
    arena.map(role, fields.into_iter().chain(image.map(|image| ("image", image))))
}

/// Each volume, with its mount.
fn volumes<'a>(role: Node<'a>, arena: Arena<'a>) -> impl Iterator<Item = (Node<'a>, Node<'a>)> {
    let pair = move |origin, name: &str, source: (&'a str, &'a str, Node<'a>), path| {
        let (name, (kind, key, value)) = (arena.string(origin, name), source);
        let volume = arena.map(origin, [("name", name), (kind, arena.map(origin, [(key, value)]))]);
        (volume, arena.map(origin, [("name", name), ("mountPath", path)]))
    };
    let shared_memory =
        pair(role, "dshm", ("emptyDir", "medium", arena.string(role, "Memory")), arena.string(role, "/dev/shm"));
    let mounted = role.get("mounts").items().enumerate().filter_map(move |(index, mount)| {
        let claim = mount.get("src").map(|claim| ("persistentVolumeClaim", "claimName", claim));
        let source = claim.or_else(|| Some(("hostPath", "path", mount.get("src_path")?)))?;
        Some(pair(mount, &format!("mount-{index}"), source, mount.get("dst_path")?))
    });
    std::iter::once(shared_memory).chain(mounted)
}
