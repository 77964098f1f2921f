//! Reads the values of cluster facts strictly: one that makes no sense is never taken for absent.

use std::collections::BTreeMap;

use super::{Effect, Taint};
use crate::diagnostic::words::{closest, or_list, quote};
use crate::document::{Children, Lookup, Node, Unreadable};
use crate::kube::Quantity;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Strictness {
    /// For Kubernetes' objects, which grow new fields.
    IgnoreUnknownKeys,
    RefuseUnknownKeys,
}

/// A value or a key that cannot be read.
pub struct Flaw<'a> {
    pub node: Node<'a>,
    pub is_in_key: bool,
    pub unreadable: Unreadable,
}

/// Goes on past a flaw, so that all of a file's can be shown at once.
pub(super) struct Reader<'a> {
    strictness: Strictness,
    pub flaws: Vec<Flaw<'a>>,
}

impl<'a> Reader<'a> {
    pub fn new(strictness: Strictness) -> Self {
        Self { strictness, flaws: Vec::new() }
    }

    pub fn finish(self) -> Result<(), Unreadable> {
        self.flaws.into_iter().next().map_or(Ok(()), |flaw| Err(flaw.unreadable))
    }

    pub fn refuse(&mut self, node: Node<'a>, message: impl Into<String>) {
        self.flaws.push(Flaw { node, is_in_key: false, unreadable: Unreadable::at(node, message) });
    }

    pub fn refuse_key(&mut self, entry: Node<'a>, message: String) {
        self.flaws.push(Flaw {
            node: entry,
            is_in_key: true,
            unreadable: Unreadable { span: entry.key_span(), message },
        });
    }

    /// What `read` makes of a node that is present; it is a flaw if that is nothing.
    pub fn expect<T>(
        &mut self,
        node: Option<Node<'a>>,
        wanted: &str,
        read: impl FnOnce(Node<'a>) -> Option<T>,
    ) -> Option<T> {
        let node = node?;
        let value = read(node);
        if value.is_none() {
            self.flaws.push(Flaw { node, is_in_key: false, unreadable: Unreadable::expected(node, wanted) });
        }
        value
    }

    pub fn map(&mut self, node: Option<Node<'a>>) -> Option<Node<'a>> {
        self.expect(node, "a map", |node| node.is_map().then_some(node))
    }

    /// A map that has no keys but these.
    pub fn record(&mut self, node: Option<Node<'a>>, keys: &[&str]) -> Option<Node<'a>> {
        let map = self.map(node);
        if self.strictness == Strictness::RefuseUnknownKeys {
            for unknown in map.entries().filter(|entry| !keys.contains(&entry.key())) {
                let hint = match closest(unknown.key(), keys.iter().copied()) {
                    Some(key) => format!("did you mean `{key}`?"),
                    None => format!("use {}", or_list(keys)),
                };
                self.refuse_key(unknown, format!("unknown key {}; {hint}", quote(unknown.key())));
            }
        }
        map
    }

    pub fn list(&mut self, node: Option<Node<'a>>) -> Children<'a> {
        self.expect(node, "a list", |node| node.is_list().then_some(node)).items()
    }

    /// A string. Null is the empty one, as in a label's value.
    pub fn text(&mut self, node: Node<'a>) -> String {
        self.expect(Some(node).filter(|node| !node.is_null()), "a string", Lookup::str).unwrap_or_default().to_owned()
    }

    pub fn boolean(&mut self, node: Option<Node<'a>>) -> bool {
        self.expect(node, "true or false", Lookup::bool).unwrap_or_default()
    }

    pub fn amounts(&mut self, map: Option<Node<'a>>) -> BTreeMap<String, Quantity> {
        let read = |node| Quantity::from_node(node).filter(|amount| !amount.is_negative());
        let entries = self.map(map).entries();
        let amount = |entry| self.expect(Some(entry), "an amount such as `8` or `16Gi`", read).zip(Some(entry));
        entries.filter_map(amount).map(|(amount, entry)| (entry.key().to_owned(), amount.rounded_to_millis())).collect()
    }

    pub fn taints(&mut self, list: Option<Node<'a>>) -> Vec<Taint> {
        self.list(list).filter_map(|item| self.taint(item)).collect()
    }

    fn taint(&mut self, item: Node<'a>) -> Option<Taint> {
        let taint = self.record(Some(item), &["key", "value", "effect"])?;
        if !taint.has("key") || !taint.has("effect") {
            self.refuse(taint, "a taint needs a `key` and an `effect`");
        }
        let effects = "NoSchedule, PreferNoSchedule or NoExecute";
        let effect = self.expect(taint.get("effect"), effects, |effect| Effect::parse(effect.text()));
        let key = self.expect(taint.get("key"), "a key such as `example.com/team`", Lookup::filled);
        let value = taint.get("value").map(|value| self.text(value)).unwrap_or_default();
        Some(Taint { key: key?.to_owned(), value, effect: effect? })
    }
}
