//! Reads values that the cluster's model cannot do without. An absent one is fine; a senseless one is not.

use crate::document::{Lookup, Node, Unreadable};
use crate::kube::Quantity;

fn read<'a, T>(
    node: Option<Node<'a>>,
    wanted: &str,
    convert: impl FnOnce(Node<'a>) -> Option<T>,
) -> Result<Option<T>, Unreadable> {
    node.map(|node| convert(node).ok_or_else(|| Unreadable::expected(node, wanted))).transpose()
}

pub fn map(node: Option<Node<'_>>) -> Result<Option<Node<'_>>, Unreadable> {
    read(node, "a map", |node| node.is_map().then_some(node))
}

pub fn list(node: Option<Node<'_>>) -> Result<Option<Node<'_>>, Unreadable> {
    read(node, "a list", |node| node.is_list().then_some(node))
}

pub fn text<'a>(node: Option<Node<'a>>) -> Result<Option<&'a str>, Unreadable> {
    read(node, "a string", |node| (!node.is_map() && !node.is_list()).then(|| node.text()))
}

pub fn flag(node: Option<Node<'_>>) -> Result<Option<bool>, Unreadable> {
    read(node, "`true` or `false`", Lookup::bool)
}

pub fn int(node: Option<Node<'_>>) -> Result<Option<i64>, Unreadable> {
    read(node, "a whole number", Lookup::int)
}

pub fn quantity(node: Option<Node<'_>>) -> Result<Option<Quantity>, Unreadable> {
    read(node, "a quantity", Quantity::from_node)
}
