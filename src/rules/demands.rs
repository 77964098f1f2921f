//! What many operators demand of their objects, beyond what `Server` can ask of a single field.

use std::collections::BTreeMap;

use super::Finding;
use super::k8s::server::Server;
use crate::diagnostic::words::{or_list, quote};
use crate::document::{Lookup, Node};

/// Go cannot tell an empty string or list from an unset one.
pub(super) fn set_field<'a>(parent: impl Lookup<'a>, key: &str) -> Option<Node<'a>> {
    parent.get(key).filter(|value| value.str() != Some("") && !(value.is_list() && value.items().is_empty()))
}

/// Refuses the second of `keys` that `parent` sets.
pub(super) fn only_one<'s>(server: &'s mut Server, parent: Option<Node>, keys: &[&str]) -> Option<&'s mut Finding> {
    let mut set = keys.iter().filter_map(|key| set_field(parent, key));
    let (first, second) = (set.next()?, set.next()?);
    let fault = format!("{} is set beside {}", quote(second.key()), quote(first.key()));
    Some(server.refuse_key(second, fault).related(first, "the other one").help("Keep one of them"))
}

/// Refuses a `parent` that sets none of `keys`, or several.
pub(super) fn exactly_one<'s>(server: &'s mut Server, parent: Option<Node>, keys: &[&str]) -> Option<&'s mut Finding> {
    let holder = parent.filter(|parent| parent.is_map())?;
    if keys.iter().any(|key| set_field(holder, key).is_some()) {
        return only_one(server, parent, keys);
    }
    let choices = or_list(keys.iter().map(|key| quote(key)));
    let name = match holder.key() {
        "" if holder.has("kind") => "The object".to_owned(),
        "" => "This item".to_owned(),
        key => quote(key),
    };
    Some(server.refuse_field(holder, keys.first()?, format_args!("{name} has no {choices}")).help("Add one of them"))
}

/// Refuses the first of `keys` that `parent` lacks.
pub(super) fn require_all(server: &mut Server, parent: Option<Node>, keys: &[&'static str]) {
    if let Some(key) = keys.iter().find(|key| set_field(parent, key).is_none()) {
        server.field(parent, key).required();
    }
}

pub(super) fn no_repeats<'a>(server: &mut Server, what: &str, names: &mut dyn Iterator<Item = Node<'a>>) {
    let mut seen = BTreeMap::new();
    for name in names.filter(|name| name.filled().is_some()) {
        if let Some(first) = seen.insert(name.text(), name) {
            server.refuse_repeat(name, first, what);
        }
    }
}

/// Refuses a `least` that is above `most`.
pub(super) fn in_order(server: &mut Server, least: Option<Node>, most: Option<Node>) {
    let number = |node: Node| node.int().or_else(|| node.text().parse().ok());
    if let Some((least, most)) = least.zip(most)
        && let Some((low, high)) = number(least).zip(number(most))
        && low > high
    {
        server
            .refuse(least, format_args!("{} is {low}, but {} is {high}", quote(least.key()), quote(most.key())))
            .related(most, "the maximum")
            .help("Lower the minimum, or raise the maximum");
    }
}

/// The `name` of each of a container's variables that is among `names`.
pub(super) fn variables_named<'a>(container: Node<'a>, names: &[&str]) -> impl Iterator<Item = Node<'a>> {
    container.get("env").items().filter_map(|item| item.get("name")).filter(|name| names.contains(&name.text()))
}
