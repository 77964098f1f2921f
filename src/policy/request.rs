//! Who is doing what to an object.

use super::admitted::is_namespaced;
use crate::cel::unknown;
use crate::cluster::Facts;
use crate::document::{Lookup, Node};
use crate::kube::{Kind, Object};

#[derive(Clone, Copy, Debug, Default)]
pub struct Request<'a> {
    /// Unknown offline, unless the caller names one.
    pub user: Option<&'a str>,
    pub operation: Operation<'a>,
    /// The API server's own `request`, in the webhook.
    pub admission: Option<Node<'a>>,
    /// The object is among the cluster's facts, so nobody is submitting it.
    pub is_fact: bool,
}

/// A file is always checked as a new object.
#[derive(Clone, Copy, Debug, Default)]
pub enum Operation<'a> {
    #[default]
    Create,
    Update {
        old: Object<'a>,
    },
    /// The object being checked is the stored one.
    Delete,
}

/// The `request` that the API server would make of a new object.
pub(super) fn creation<'a>(object: &Object<'a>, user: Option<&str>, facts: Facts<'a>) -> Node<'a> {
    let (arena, root) = (facts.arena, object.root);
    let text = |text: &str| arena.string(root, text);
    let known = |value: Option<&str>, what| value.map_or_else(|| unknown(arena, root, what), text);
    let typed = |key, name: &str| {
        arena.map(root, [("group", text(object.group)), ("version", text(object.version)), (key, text(name))])
    };
    let (kind, resource) = (typed("kind", object.kind_name), typed("resource", &resource_of(object, facts)));
    let identity = known(None, "the user's groups and credentials");
    let user = [("username", known(user, "the user, whom `--as` names")), ("groups", identity)];
    let mut fields = vec![
        ("uid", text("")),
        ("operation", text("CREATE")),
        ("kind", kind),
        ("requestKind", kind),
        ("resource", resource),
        ("requestResource", resource),
        ("name", known(object.metadata().get("name").filled(), "the name that the API server generates")),
        ("userInfo", arena.map(root, user.into_iter().chain([("uid", identity), ("extra", identity)]))),
        ("dryRun", arena.bool(root, false)),
        ("options", known(None, "the options of the request")),
    ];
    if is_namespaced(object, facts) != Some(false) {
        fields.push(("namespace", known(object.namespace(), "the namespace, which the object does not name")));
    } else if object.is(Kind::Namespace) {
        fields.push(("namespace", text(object.name())));
    }
    arena.map(root, fields)
}

/// Such as `pods`. For an unknown kind with no CRD, it is the plural that Kubernetes' own tools would guess.
pub(crate) fn resource_of(object: &Object<'_>, facts: Facts<'_>) -> String {
    let defined = facts.cluster.admission.resource(object.group, object.kind_name).and_then(|it| it.plural.as_deref());
    let defined = defined.or(object.kind.filter(|kind| !kind.is_file_only()).map(Kind::plural));
    let singular = object.kind_name.to_ascii_lowercase();
    match (defined, singular.strip_suffix('y')) {
        (Some(plural), _) => plural.to_owned(),
        (_, Some(stem)) if !stem.ends_with(['a', 'e', 'o', 'u']) => format!("{stem}ies"),
        _ if singular == "endpoints" => singular,
        _ if singular.ends_with(['s', 'x']) => singular + "es",
        _ => singular + "s",
    }
}
