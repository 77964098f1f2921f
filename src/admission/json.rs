//! Reads the API server's JSON into a tree, however deep it nests.

use super::request::ReviewError;
use super::verdict::Note;
use crate::document::{self, Arena, Document, FaultKind, MAX_DEPTH, Node};

#[derive(Clone, Copy)]
pub(super) struct Tree<'a> {
    pub root: Node<'a>,
    pub arena: Arena<'a>,
    /// That in which the spans count.
    pub text: &'a str,
    /// What lay too deep has become null.
    pub is_pruned: bool,
}

type Visitor<'v, T> = &'v dyn Fn(Tree<'_>) -> Result<T, ReviewError>;

/// The server stores deeper nesting than we read. To pass such an object unjudged would be a way round every rule.
pub(super) fn read<T>(text: &str, visit: Visitor<'_, T>) -> Result<T, ReviewError> {
    read_as(text, false, visit)
}

fn read_as<T>(text: &str, is_pruned: bool, visit: Visitor<'_, T>) -> Result<T, ReviewError> {
    document::read_json(text, |Document { root, faults, arena, .. }| {
        let cause = match (root, faults.first().map(|fault| (&fault.kind, fault.span))) {
            (Some(root), _) if root.is_map() => return visit(Tree { root, arena, text, is_pruned }),
            (None, Some((FaultKind::TooDeep, _))) if !is_pruned => return read_as(&pruned(text), true, visit),
            (None, Some((FaultKind::DocumentTooLarge, _))) => "it is too large".to_owned(),
            (None, Some((_, span))) => format!("it is not JSON, from byte {}", span.start()),
            _ => "it is not a JSON object".to_owned(),
        };
        Err(ReviewError::Malformed(cause))
    })
}

fn pruned(text: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    let (mut depth, mut is_in_string, mut is_escaped) = (0_usize, false, false);
    for character in text.chars() {
        let was_too_deep = depth > MAX_DEPTH;
        match character {
            _ if is_escaped => is_escaped = false,
            '"' => is_in_string = !is_in_string,
            _ if is_in_string => is_escaped = character == '\\',
            '[' | '{' => depth += 1,
            ']' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        match (was_too_deep, depth > MAX_DEPTH) {
            (false, false) => kept.push(character),
            (false, true) => kept.push_str("null"),
            (true, _) => {}
        }
    }
    kept
}

pub(super) fn pruning_note() -> Note {
    let message = format!("The request nests more than {MAX_DEPTH} levels deep, and what lies deeper went unchecked");
    Note { rule: "yaml/too-deep".to_owned(), message, ..Note::default() }
}
