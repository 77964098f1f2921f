//! A taint as a user wrote it, valid or not.

use crate::cluster::{Effect, Taint};
use crate::document::{Lookup, Node};

#[derive(Clone, Copy, Debug)]
pub struct WrittenTaint<'a> {
    pub node: Node<'a>,
    pub key: &'a str,
    pub value: &'a str,
    pub effect: &'a str,
}

impl<'a> WrittenTaint<'a> {
    /// From an item `{key, value, effect}`.
    pub fn listed(node: Node<'a>) -> Self {
        let [key, value, effect] = ["key", "value", "effect"].map(|field| node.get(field).map_or("", Node::text));
        Self { node, key, value, effect }
    }

    /// From an entry `key: "value:Effect"`.
    pub(super) fn mapped(node: Node<'a>) -> Self {
        let (value, effect) = node.text().split_once(':').unwrap_or(("", node.text()));
        Self { node, key: node.key(), value, effect }
    }

    /// One with an unknown effect is a finding, and keeps no pod away.
    pub fn read(self) -> Option<Taint> {
        Some(Taint { key: self.key.to_owned(), value: self.value.to_owned(), effect: Effect::parse(self.effect)? })
    }
}
