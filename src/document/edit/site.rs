//! Finds where, and in which style, a node is written.

use super::spelling::Style;
use super::{Editor, Refusal};
use crate::diagnostic::Span;
use crate::document::path::Step;
use crate::document::{Lookup, Node};

/// A node of the written tree.
#[derive(Clone, Copy)]
pub(super) struct Site<'a> {
    pub node: Node<'a>,
    pub parent: Option<Node<'a>>,
    /// That of its parent's children.
    pub style: Style,
}

impl<'a> Editor<'_, 'a> {
    pub(super) fn site(&self, node: Node<'a>) -> Result<Site<'a>, Refusal> {
        if !node.is_written() {
            return Err(Refusal::NotWritten);
        }
        let path = node.path().below(self.root.path().depth());
        let mut site = Site { node: self.root, parent: None, style: Style::Block };
        for &step in path.steps() {
            self.check_unshared(site.node)?;
            let child = child_at(site.node, step);
            let style = self.style_inside(site.node, site.style)?;
            site = Site { node: child.ok_or(Refusal::NotWritten)?, parent: Some(site.node), style };
        }
        self.check_unshared(site.node).map(|()| site)
    }

    pub(super) fn style_inside(&self, collection: Node<'a>, outside: Style) -> Result<Style, Refusal> {
        let has_json_key = || {
            self.root.entries().next().is_none_or(|first| first.key_span().of(self.scan.0).starts_with('"'))
                && self.is_bracketed(self.root)
        };
        match outside {
            Style::Block if !self.is_bracketed(collection) => Ok(Style::Block),
            Style::Block => Ok(if has_json_key() { Style::Json } else { Style::Flow }),
            // A lone pair in a flow list, as in `[a: 1]`, is a map without braces.
            _ if !self.is_bracketed(collection) => Err(Refusal::UnusualSyntax),
            flow => Ok(flow),
        }
    }

    /// A collection's bracket, first key or first dash.
    pub(super) fn opening(&self, collection: Node<'a>) -> usize {
        // The span of a list that is not indented under its key begins after the first dash.
        let lead = if collection.is_list() { self.after_colon(collection) } else { None };
        lead.map_or(collection.span().start(), |lead| self.scan.next_token(self.after_anchor(lead)))
    }

    /// Just past the `:` or `-` that leads to a value, and past its anchor.
    pub(super) fn lead(&self, site: Site<'a>) -> Result<usize, Refusal> {
        let start = site.node.span().start();
        let indicator = match site.parent {
            Some(map) if map.is_map() => self.after_colon(site.node),
            Some(list) if site.style == Style::Block => self.dash(list, site.node).map(|dash| dash + 1),
            _ if self.scan.has_property(start) => None,
            _ => Some(start),
        };
        let is_untagged = |&lead: &usize| {
            let is_absent = site.node.span().is_empty() && self.scan.ends_line(lead);
            is_absent || !self.scan.rest(self.scan.next_token(lead)).starts_with('!')
        };
        indicator.map(|at| self.after_anchor(at)).filter(is_untagged).ok_or(Refusal::UnusualSyntax)
    }

    /// An entry's key, unless it is an alias or has an anchor or a tag.
    pub(super) fn key_span(&self, site: Site<'a>) -> Result<Span, Refusal> {
        let span = site.node.key_span();
        let is_in_place = site.parent.is_some_and(|map| map.span().start() <= span.start());
        if is_in_place && !self.scan.has_property(span.start()) { Ok(span) } else { Err(Refusal::UnusualSyntax) }
    }

    pub(super) fn after_colon(&self, entry: Node<'a>) -> Option<usize> {
        let key = Some(entry.key_span()).filter(|key| !key.is_empty())?;
        let colon = self.scan.next_token(key.end());
        self.scan.rest(colon).starts_with(':').then_some(colon + 1)
    }

    pub(super) fn after_anchor(&self, at: usize) -> usize {
        let token = self.scan.skip_blanks(at);
        if self.scan.rest(token).starts_with('&') { self.scan.word_end(token) } else { at }
    }

    /// The end of the last key, scalar or bracket in a node. Aliases may follow, since they have no span of their own.
    pub(super) fn written_end(&self, node: Node<'a>) -> usize {
        let is_block = (node.is_map() || node.is_list()) && !self.is_bracketed(node);
        let end = match node.span() {
            _ if is_block => children(node).map(|child| self.written_end(child)).max().unwrap_or_default(),
            span if span.is_empty() => 0,
            span => self.scan.before(span.end()).trim_ascii_end().len(),
        };
        end.max(node.key_span().end())
    }

    /// Whether deleting `span` would take away an anchor within `node`.
    pub(super) fn has_anchor_in(&self, node: Node<'a>, span: Span) -> bool {
        let is_inside = (span.start()..span.end()).contains(&node.span().start());
        match self.check_unshared(node) {
            Err(_) => is_inside,
            Ok(()) => children(node).any(|child| self.has_anchor_in(child, span)),
        }
    }

    pub(super) fn is_bracketed(&self, collection: Node<'a>) -> bool {
        self.scan.rest(self.opening(collection)).starts_with(if collection.is_map() { '{' } else { '[' })
    }

    fn check_unshared(&self, node: Node<'a>) -> Result<(), Refusal> {
        let is_in_use = node.is_shared() && *self.has_aliases.get_or_init(|| self.scan.may_have_alias());
        if is_in_use { Err(Refusal::Shared) } else { Ok(()) }
    }
}

pub(super) fn child_at<'a>(node: Node<'a>, step: Step<'_>) -> Option<Node<'a>> {
    match step {
        Step::Key(key) => node.entry(key),
        Step::Index(index) => node.items().nth(index as usize),
        Step::Stay | Step::File(_) | Step::Text(_) | Step::Stored(_) => None,
    }
}

pub(super) fn children<'a>(node: Node<'a>) -> impl DoubleEndedIterator<Item = Node<'a>> {
    node.entries().chain(node.items())
}
