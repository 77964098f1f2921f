//! `kinds` in the config: a site's own kinds of workload.

use super::reading::{boolean, known_entries, list, required, string};
use crate::document::{Lookup, Node, Unreadable};
use crate::schema::{FieldPath, SiteGroup, SiteKind};

pub(super) fn read_kinds(kinds: Node<'_>) -> Result<Vec<SiteKind>, Unreadable> {
    let all: Vec<SiteKind> = list(kinds, read_kind)?;
    for (index, (kind, node)) in all.iter().zip(kinds.items()).enumerate() {
        if all[..index].iter().any(|it| (&it.name, &it.group, &it.version) == (&kind.name, &kind.group, &kind.version))
        {
            return Err(Unreadable::at(
                node,
                "this kind is declared twice; put all its `groups` in one entry".to_owned(),
            ));
        }
    }
    Ok(all)
}

fn read_kind(map: Node<'_>) -> Result<SiteKind, Unreadable> {
    // `plural` is for the chart, which registers the webhook by it.
    known_entries(map, &["apiVersion", "kind", "plural", "groups", "together"])?;
    map.get("plural").map(string).transpose()?;
    let (api_version, groups) = (required(map, "apiVersion")?, required(map, "groups")?);
    let (group, version) = api_version.text().split_once('/').unwrap_or(("", api_version.text()));
    if api_version.str().is_none() || !version.starts_with('v') || version.contains('/') {
        return Err(Unreadable::expected(api_version, "a group and a version, such as example.com/v1"));
    }
    if groups.items().is_empty() {
        return Err(Unreadable::expected(groups, "a list with at least one group"));
    }
    Ok(SiteKind {
        group: group.to_owned(),
        version: version.to_owned(),
        name: string(required(map, "kind")?)?,
        groups: list(groups, read_group)?,
        is_gang: map.get("together").map_or(Ok(false), boolean)?,
    })
}

fn read_group(map: Node<'_>) -> Result<SiteGroup, Unreadable> {
    known_entries(map, &["role", "template", "podSpec", "replicas"])?;
    let pod = match map.get("podSpec") {
        Some(spec) if map.has("template") => {
            return Err(Unreadable::at(spec, "a group has `template` or `podSpec`, not both".to_owned()));
        }
        Some(spec) => read_path(spec)?,
        None => read_path(required(map, "template")?)?,
    };
    let replicas = map.get("replicas").map(read_path).transpose()?;
    if let Some((node, (shared @ [_, ..], _))) =
        map.get("replicas").zip(replicas.as_ref().map(FieldPath::split_at_wildcard))
        && shared != pod.split_at_wildcard().0
    {
        return Err(Unreadable::expected(node, "a path that is the same as the pod's up to the last `*`"));
    }
    Ok(SiteGroup { role: map.get("role").map(string).transpose()?, pod, is_pod_spec: map.has("podSpec"), replicas })
}

fn read_path(node: Node<'_>) -> Result<FieldPath, Unreadable> {
    let path = node.str().and_then(FieldPath::parse);
    path.ok_or_else(|| Unreadable::expected(node, "a path such as spec.worker.template or spec.roles[*].template"))
}
