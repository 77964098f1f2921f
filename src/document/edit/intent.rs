//! Reads an edited object again, and holds its tree to what the edit was meant to do.

use super::site::children;
use super::spelling::Value;
use super::{Editor, Edits, Refusal, apply};
use crate::diagnostic::{Edit, Span};
use crate::document::{self, Lookup, Node, Type};

/// How much text one object's edits may have read again, unless that is fewer than `LEAST_READINGS`.
const READING_BUDGET: usize = 1 << 20;
const LEAST_READINGS: usize = 32;
/// An item of a `List` that uses an anchor is read with the whole list, which would be quadratic in a long one.
const LARGEST_SHARING_LIST: usize = 256 << 10;

type Test<'i> = &'i dyn Fn(Node<'_>) -> bool;

/// What is to happen at one node of the written tree.
#[derive(Clone, Copy)]
pub(super) enum Intent<'i> {
    Becomes(Test<'i>),
    /// An entry with this key, or else a last child.
    Gains(Option<&'i str>, Test<'i>),
    IsRenamed(&'i str),
    Goes,
}

type Intents<'i, 'a> = &'i [(Node<'a>, Intent<'i>)];

/// The least text that can be read on its own, and holds the object.
#[derive(Clone, Copy)]
pub(super) struct Window {
    span: Span,
    is_whole_list: bool,
}

impl<'t, 'a> Editor<'t, 'a> {
    /// Gives back `edits` if the tree then differs by the `intents` alone.
    pub(super) fn confirm(&self, edits: Vec<Edit>, intents: Intents<'_, 'a>) -> Edits {
        let (old, local) = self.in_window(&edits)?;
        let new = apply(old, &local).ok_or(Refusal::UnusualSyntax)?;
        let (mut documents, mut is_as_meant) = (0, false);
        document::read(&new, |document| {
            documents += 1;
            is_as_meant = self.object_in(document.root).is_some_and(|root| agrees(self.root, root, intents));
        });
        // Without its last line break, the object would run into what follows it.
        let is_last = self.window().span.end() == self.scan.0.len();
        let keeps_end = is_last || !old.ends_with('\n') || new.ends_with('\n');
        let is_json = |text| self.is_bracketed(self.root) && document::read_json(text, |read| read.root.is_some());
        let is_kept = documents == 1 && is_as_meant && keeps_end && (is_json(&new) || !is_json(old));
        if is_kept { Ok(edits) } else { Err(Refusal::UnusualSyntax) }
    }

    /// The window's text, and the edits as they count in it. Each call is charged as one reading.
    pub(super) fn in_window(&self, edits: &[Edit]) -> Result<(&'t str, Vec<Edit>), Refusal> {
        let Window { span, is_whole_list } = self.window();
        let (text, readings) = (span.of(self.scan.0), self.readings.replace(self.readings.get() + 1));
        let is_too_much = readings >= LEAST_READINGS.max(READING_BUDGET / text.len().max(1))
            || (is_whole_list && text.len() > LARGEST_SHARING_LIST);
        if is_too_much || edits.iter().any(|edit| edit.span.start() < span.start()) {
            return Err(Refusal::UnusualSyntax);
        }
        let shifted = |edit: &Edit| Edit {
            span: Span::new(edit.span.start() - span.start(), edit.span.end() - span.start()),
            text: edit.text.clone(),
        };
        Ok((text, edits.iter().map(shifted).collect()))
    }

    fn window(&self) -> Window {
        *self.window.get_or_init(|| {
            let (scan, own) = (self.scan, self.root.span());
            let is_whole_list = self.root.path().depth() > 0 && has_shared(self.root);
            let span = if is_whole_list {
                let start = scan.before(own.start()).rfind("\n---").map_or(0, |at| scan.next_line_start(at + 1));
                Span::new(start, scan.rest(own.start()).find("\n---").map_or(scan.0.len(), |at| own.start() + at + 1))
            } else if self.is_bracketed(self.root) {
                own
            } else {
                let next = scan.next_token(self.collection_end(self.root));
                Span::new(scan.line_start(own.start()), if next == scan.0.len() { next } else { scan.line_start(next) })
            };
            Window { span, is_whole_list }
        })
    }

    /// Finds the object in what its window reads as.
    fn object_in<'n>(&self, top: Option<Node<'n>>) -> Option<Node<'n>> {
        if self.window().is_whole_list {
            return self.root.path().steps().iter().try_fold(top?, |node, &step| super::site::child_at(node, step));
        }
        // The window of an item begins with its dash.
        let mut items = top.items();
        if self.root.is_map() && items.len() == 1 { items.next() } else { top }
    }
}

fn has_shared(node: Node<'_>) -> bool {
    node.is_shared() || children(node).any(has_shared)
}

fn agrees<'a>(old: Node<'a>, new: Node<'_>, intents: Intents<'_, 'a>) -> bool {
    let intent_at = |node: Node<'a>| intents.iter().find(|(at, _)| std::ptr::eq(at.0, node.0)).map(|&(_, it)| it);
    let mut left = children(new);
    let gained_key = match intent_at(old) {
        Some(Intent::Becomes(test)) => return test(new),
        Some(Intent::Gains(Some(key), test)) if new.entry(key).is_some_and(test) => Some(key),
        Some(Intent::Gains(None, test))
            if new.value_type() == old.value_type() && left.next_back().is_some_and(test) =>
        {
            None
        }
        Some(Intent::Gains(..)) => return false,
        _ if is_same_scalar_or_type(old, new) => None,
        _ => return false,
    };
    let mut left = left.filter(|child| Some(child.key()) != gained_key);
    let is_kept = |child: Node<'a>| {
        let key = match intent_at(child) {
            Some(Intent::Goes) => return true,
            Some(Intent::IsRenamed(key)) => key,
            _ => child.key(),
        };
        left.next().is_some_and(|other| other.key() == key && agrees(child, other, intents))
    };
    children(old).all(is_kept) && left.next().is_none()
}

/// They read the same, however they are spelt.
pub(super) fn are_equal(old: Node<'_>, new: Node<'_>) -> bool {
    agrees(old, new, &[])
}

fn is_same_scalar_or_type(old: Node<'_>, new: Node<'_>) -> bool {
    old.value_type() == new.value_type()
        && match old.value_type() {
            _ if old.text() == new.text() => true,
            Type::Bool => old.bool() == new.bool(),
            Type::Number => (old.int(), old.float()) == (new.int(), new.float()),
            _ => false,
        }
}

impl Value<'_> {
    pub(super) fn is_read_as(&self, node: Node<'_>) -> bool {
        match self {
            Self::Bool(value) => node.bool() == Some(*value),
            Self::Int(value) => node.int() == Some(*value),
            Self::String(text) => node.str() == Some(text),
            Self::List(items) => {
                node.is_list()
                    && items.len() == node.items().len()
                    && items.iter().zip(node.items()).all(|(item, read)| item.is_read_as(read))
            }
            Self::Map(entries) => {
                node.is_map()
                    && entries.len() == node.entries().len()
                    && entries.iter().all(|(key, value)| node.entry(key).is_some_and(|read| value.is_read_as(read)))
            }
        }
    }
}
