//! Strict reading of the config. A mistake there must stop the run, not quietly switch a rule off.

use crate::diagnostic::words::{closest, quote};
use crate::document::{Children, Lookup, Node, Unreadable};

pub(super) fn entries(map: Node<'_>) -> Result<Children<'_>, Unreadable> {
    if map.is_map() { Ok(map.entries()) } else { Err(Unreadable::expected(map, "a map")) }
}

/// The entries that are not null, if all have one of these keys.
pub(super) fn known_entries<'a>(map: Node<'a>, keys: &[&str]) -> Result<Vec<Node<'a>>, Unreadable> {
    let Some(unknown) = entries(map)?.find(|entry| !keys.contains(&entry.key())) else {
        return Ok(map.entries().filter(|entry| !entry.is_null()).collect());
    };
    let message = format!("unknown key {}; {}", quote(unknown.key()), hint(unknown.key(), keys));
    Err(Unreadable { span: unknown.key_span(), message })
}

pub(super) fn hint(word: &str, choices: &[&str]) -> String {
    match closest(word, choices.iter().copied()) {
        Some(choice) => format!("did you mean `{choice}`?"),
        None => format!("use {}", choices.join(", ")),
    }
}

pub(super) fn required<'a>(map: Node<'a>, key: &str) -> Result<Node<'a>, Unreadable> {
    map.get(key).ok_or_else(|| Unreadable::at(map, format!("`{}` has no `{key}`", map.path())))
}

pub(super) fn list<'a, T, C: FromIterator<T>>(
    list: Node<'a>,
    read: impl FnMut(Node<'a>) -> Result<T, Unreadable>,
) -> Result<C, Unreadable> {
    if list.is_list() { list.items().map(read).collect() } else { Err(Unreadable::expected(list, "a list")) }
}

pub(super) fn string(node: Node<'_>) -> Result<String, Unreadable> {
    node.filled().map(str::to_owned).ok_or_else(|| Unreadable::expected(node, "a string with some text"))
}

pub(super) fn boolean(node: Node<'_>) -> Result<bool, Unreadable> {
    node.bool().ok_or_else(|| Unreadable::expected(node, "true or false"))
}

/// The value that the node names, of `(name, value)` pairs.
pub(super) fn one_of<T>(
    node: Node<'_>,
    what: &str,
    choices: impl IntoIterator<Item = (&'static str, T)>,
) -> Result<T, Unreadable> {
    let mut names = Vec::new();
    for (name, value) in choices {
        if name == node.text() {
            return Ok(value);
        }
        names.push(name);
    }
    Err(Unreadable::at(node, format!("{} is not {what}; {}", node.describe(), hint(node.text(), &names))))
}
