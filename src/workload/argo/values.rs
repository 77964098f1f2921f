//! Argo's `{{…}}`: parameters with a value are filled in, and the rest is known only when the step runs.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ops::Range;

use crate::document::{Arena, Lookup, Node};

/// Stands for a tag in embedded YAML, where the braces would open a map.
const STAND_IN: &str = "$(argo.unknown)";

const NODE_BYTES: usize = 64;

/// By name. A parameter whose value is not known is left out.
pub(super) type Parameters<'a> = BTreeMap<&'a str, Node<'a>>;

/// Each `{{…}}` with what stands inside it.
pub(crate) fn tags(text: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + text[end..].find("{{")?;
        end = start + text[start..].find("}}")? + 2;
        Some((start..end, text[start + 2..end - 2].trim()))
    })
}

/// Any other `{{…}}` may be meant for Helm or Jinja.
pub(super) fn is_argos(placeholder: &str) -> bool {
    const ROOTS: &str = "inputs outputs workflow steps tasks item pod node retries lastRetry cronworkflow status duration exitCode resourcesDuration";
    let Some((_, tag)) = tags(placeholder).next() else { return false };
    tag.starts_with('=') || ROOTS.split(' ').any(|root| tag.split('.').next() == Some(root))
}

pub(super) fn is_unknown(text: &str) -> bool {
    text.contains("{{") || text.contains(STAND_IN)
}

#[derive(Clone, Copy)]
pub(super) struct Scope<'s, 'a> {
    pub arena: Arena<'a>,
    pub workflow: &'s Parameters<'a>,
    pub inputs: &'s Parameters<'a>,
    /// In bytes. A template is copied for each call, and a value may be passed on twice at each.
    pub budget: &'s Cell<usize>,
}

impl<'a> Scope<'_, 'a> {
    fn spend(self, work: usize) -> bool {
        self.budget.set(self.budget.get().saturating_sub(work));
        self.budget.get() > 0
    }

    fn value(self, tag: &str) -> Option<Node<'a>> {
        let value = match tag.strip_prefix("inputs.parameters.") {
            Some(name) => self.inputs.get(name),
            None => self.workflow.get(tag.strip_prefix("workflow.parameters.")?),
        };
        // An empty value is there to be set when the workflow is submitted.
        value.copied().filter(|value| !value.text().is_empty() && self.spend(value.text().len()))
    }

    /// A string that is one parameter stands where that one's value is written, since that is the line to edit.
    pub fn fill(self, node: Node<'a>) -> Node<'a> {
        let (arena, text) = (self.arena, node.str().unwrap_or_default());
        self.spend(NODE_BYTES + text.len());
        if node.is_list() {
            return arena.with_items(node, node.items().map(|item| self.fill(item)));
        } else if node.is_map() {
            let entries = node.entries().filter(|entry| !is_unknown(entry.key()));
            return arena.with_entries(node, entries.map(|entry| (entry.key(), self.fill(entry))));
        }
        let (mut filled, mut copied, mut origin) = (String::new(), 0, node);
        for (range, value) in tags(text).filter_map(|(range, tag)| Some((range, self.value(tag)?))) {
            filled.extend([&text[copied..range.start], value.text()]);
            (copied, origin) = (range.end, if range.len() == text.len() { value } else { node });
        }
        if copied == 0 { node } else { arena.string(origin, &(filled + &text[copied..])) }
    }

    /// The documents in a `manifest` or a `podSpecPatch`. `None` if it cannot be read as far as it is known.
    pub fn read(self, string: Node<'a>) -> Option<Vec<Node<'a>>> {
        let text = string.filled().filter(|text| self.spend(text.len()))?;
        let known = |tag| self.value(tag).map(Node::text).filter(|value| !is_unknown(value));
        let changes: Vec<_> = tags(text).map(|(range, tag)| (range, known(tag).unwrap_or(STAND_IN))).collect();
        self.arena.read_embedded(string, &changes).ok()
    }
}
