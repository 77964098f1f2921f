//! Repeats an entry or an item as it is written, comments and all.

use super::intent::Intent;
use super::site::Site;
use super::spelling::Style;
use super::{Editor, Edits, Refusal, apply, insertion};
use crate::diagnostic::{Edit, Span};
use crate::document::Node;

impl<'a> Editor<'_, 'a> {
    /// Adds a copy of `node` at the end of its map or list. `changes` are edits within `node`, made to the copy alone.
    pub fn duplicate(&self, node: Node<'a>, changes: Vec<Edit>) -> Edits {
        let site = self.site(node)?;
        let parent = site.parent.ok_or(Refusal::wrong_type(site.node, "an entry or an item"))?;
        let span = match site.style {
            Style::Block => self.block_extent(site, parent)?,
            Style::Flow | Style::Json => self.flow_extent(site, parent)?,
        };
        let outside = [Span::new(0, span.start()), Span::new(span.end(), self.scan.0.len())];
        let [before, after] = outside.map(|span| Edit { span, text: String::new() });
        let copy = apply(self.scan.0, &[vec![before], changes, vec![after]].concat()).ok_or(Refusal::UnusualSyntax)?;
        let edits = match site.style {
            Style::Block => {
                let indent = " ".repeat(self.scan.column(span.start()));
                vec![insertion(self.collection_end(parent), format!("{}{indent}{copy}", self.scan.newline()))]
            }
            Style::Flow | Style::Json => self.add_to_flow(parent, &copy),
        };
        // `changes` were confirmed on their own.
        let has_its_type = |new: Node<'_>| new.value_type() == site.node.value_type();
        self.confirm(edits, &[(parent, Intent::Gains(None, &has_its_type))])
    }

    fn flow_extent(&self, site: Site<'a>, parent: Node<'a>) -> Result<Span, Refusal> {
        let start = if parent.is_map() { self.key_span(site)? } else { site.node.span() };
        Ok(Span::new(start.start(), self.written_end(site.node)))
    }
}
