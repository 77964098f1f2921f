//! Adds to, and takes from, collections that are laid out by indentation.

use super::scan::Line;
use super::site::{Site, children};
use super::spelling::{BlockLayout, Value};
use super::{Editor, Edits, Refusal, deletion, insertion};
use crate::diagnostic::{Edit, Span};
use crate::document::{Lookup, Node};

const USUAL_INDENT: usize = 2;

impl<'a> Editor<'_, 'a> {
    pub(super) fn add_to_block(&self, collection: Node<'a>, key: Option<&str>, value: &Value<'_>) -> Edits {
        let opening = self.opening(collection);
        if self.scan.rest(opening).starts_with('!') {
            return Err(Refusal::UnusualSyntax);
        }
        let mut end = self.collection_end(collection);
        if ends_in_kept_blank_lines(collection) {
            let next = self.scan.line_start(self.scan.skip_white_space(end));
            end = end.max(next.saturating_sub(self.scan.newline().len()));
        }
        Ok(vec![insertion(end, self.layout().child_lines(key, value, self.scan.column(opening)))])
    }

    /// Writes a collection below a key that has no value.
    pub(super) fn fill_with_block(&self, entry: Node<'a>, lead: usize, value: &Value<'_>) -> Edit {
        let layout = self.layout();
        let column = self.scan.column(entry.key_span().start()) + layout.step;
        insertion(self.scan.line_end(lead), layout.lines(value, column))
    }

    /// From an entry's key, or an item's dash, to the end of its last line.
    pub(super) fn block_extent(&self, site: Site<'a>, parent: Node<'a>) -> Result<Span, Refusal> {
        let start = match parent.is_map() {
            true => self.key_span(site)?.start(),
            false => self.dash(parent, site.node).ok_or(Refusal::UnusualSyntax)?,
        };
        // A list need not be indented under its key.
        let end = self.block_end(site.node, start, self.scan.column(start), |line| parent.is_map() && line.is_item());
        Ok(Span::new(start, end))
    }

    pub(super) fn remove_from_block(&self, site: Site<'a>, parent: Node<'a>) -> Edits {
        let extent = self.block_extent(site, parent)?;
        let (start, end) = (extent.start(), extent.end());
        let lines = Span::new(self.scan.line_start(start), self.scan.next_line_start(end));
        let is_only_child = start == self.opening(parent) && end == self.collection_end(parent);
        let empty = if parent.is_map() { "{}" } else { "[]" };
        Ok(match self.after_colon(parent) {
            Some(lead) if is_only_child => {
                vec![insertion(self.after_anchor(lead), format!(" {empty}")), deletion(lines)]
            }
            None if is_only_child => vec![Edit { span: Span::new(start, end), text: empty.to_owned() }],
            _ if self.scan.indentation(start).is_some() => vec![deletion(lines)],
            // It shares its line with a dash, so what follows moves up.
            _ => vec![deletion(Span::new(start, self.scan.skip_white_space(end)))],
        })
    }

    /// Dashes are counted, since an item that is empty or an alias has no span to start from.
    pub(super) fn dash(&self, list: Node<'a>, item: Node<'a>) -> Option<usize> {
        let first = Some(self.opening(list)).filter(|&at| self.scan.rest(at).starts_with('-'))?;
        let column = self.scan.column(first);
        let later = self.scan.lines_below(first).filter(|line| line.indent == column && line.is_item());
        std::iter::once(first).chain(later.map(|line| line.start)).nth(item.0.index as usize)
    }

    pub(super) fn collection_end(&self, collection: Node<'a>) -> usize {
        let opening = self.opening(collection);
        self.block_end(collection, opening, self.scan.column(opening), |line| collection.is_map() || line.is_item())
    }

    /// The end of the last line of `node`, which begins at `start`. Lines deeper than `column` are its own, comments
    /// too; of a line at that very column, `continues` decides.
    fn block_end(&self, node: Node<'a>, start: usize, column: usize, continues: impl Fn(Line<'_>) -> bool) -> usize {
        let mut end = self.scan.line_end(self.written_end(node).max(start));
        let mut is_past_outer_comment = false;
        for line in self.scan.lines_below(end) {
            if line.is_comment() {
                is_past_outer_comment |= line.indent <= column;
            } else if line.indent > column || (line.indent == column && continues(line)) {
                is_past_outer_comment = false;
            } else {
                break;
            }
            if !is_past_outer_comment {
                end = line.end();
            }
        }
        end
    }

    /// New lines are indented as the object's first nested map is.
    fn layout(&self) -> BlockLayout {
        let step_of = |map: Node<'a>| {
            let inner = self.scan.indentation(map.span().start())?.len();
            inner.checked_sub(self.scan.column(map.key_span().start())).filter(|&step| step > 0)
        };
        let step = self.root.entries().filter(|entry| entry.is_map()).find_map(step_of);
        BlockLayout { newline: self.scan.newline(), step: step.unwrap_or(USUAL_INDENT) }
    }
}

/// The blank lines after a `|+` scalar are part of its value.
fn ends_in_kept_blank_lines(node: Node<'_>) -> bool {
    children(node).next_back().map_or_else(|| node.text().ends_with("\n\n"), ends_in_kept_blank_lines)
}
