//! Finds nodes by name, without allocating for the few that a usual pod has, and quickly among very many.

use std::collections::BTreeMap;

use crate::document::{Lookup, Node};

const FEW: usize = 8;

/// A name, and what else must be equal for two things to clash.
pub(super) type Key<'a> = (&'a str, &'a str, i64);

#[derive(Default)]
pub(super) struct Seen<'a> {
    few: [Option<(Key<'a>, Node<'a>)>; FEW],
    rest: BTreeMap<Key<'a>, Node<'a>>,
}

impl<'a> Seen<'a> {
    /// Items by one of their fields. Of two that agree in it, the first counts.
    pub fn by(field: &str, items: impl Iterator<Item = Node<'a>>) -> Self {
        let mut seen = Self::default();
        for item in items {
            if let Some(name) = item.get(field).filled() {
                seen.add(name, item);
            }
        }
        seen
    }

    /// A map's entries by their keys.
    pub fn entries_of(map: Option<Node<'a>>) -> Self {
        let mut seen = Self::default();
        for entry in map.entries() {
            seen.add(entry.key(), entry);
        }
        seen
    }

    pub fn get(&self, name: &'a str) -> Option<Node<'a>> {
        self.find((name, "", 0))
    }

    /// Gives the node that already has this name, or else takes this one.
    pub fn add(&mut self, name: &'a str, node: Node<'a>) -> Option<Node<'a>> {
        self.add_key((name, "", 0), node)
    }

    /// Gives a string that repeats an earlier one, and that earlier one.
    pub fn repeat(&mut self, text: Option<Node<'a>>) -> Option<(Node<'a>, Node<'a>)> {
        text.zip(self.add(text.filled()?, text?))
    }

    pub fn add_key(&mut self, key: Key<'a>, node: Node<'a>) -> Option<Node<'a>> {
        let earlier = self.find(key);
        if earlier.is_none() {
            match self.few.iter_mut().find(|slot| slot.is_none()) {
                Some(slot) => *slot = Some((key, node)),
                None => drop(self.rest.insert(key, node)),
            }
        }
        earlier
    }

    fn find(&self, key: Key<'a>) -> Option<Node<'a>> {
        let among_few = self.few.iter().map_while(Option::as_ref).find(|(known, _)| *known == key);
        among_few.map(|&(_, node)| node).or_else(|| self.rest.get(&key).copied())
    }
}
