//! The fix that moves an entry to another map, with its comments where both are in block style.

use crate::diagnostic::{Edit, Span};
use crate::document::edit::{Editor, Edits, Refusal, Value};
use crate::document::{Lookup, Node};
use crate::rules::{Context, Reporter};

/// How many findings back another move to the same new map is looked for.
const NEARBY: usize = 64;

pub struct Move<'m, 'a> {
    pub entry: Node<'a>,
    pub holder: Node<'a>,
    /// The last map on the way that is written, or a key with nothing after it.
    pub target: Node<'a>,
    /// The maps to make in `target`, each inside the one before.
    pub new_maps: &'m [&'a str],
}

impl<'a> Move<'_, 'a> {
    /// Of several moves with one `title` that would each make the same map, only the first gets edits.
    pub fn edits(&self, title: &str, cx: &Context<'a>, report: &Reporter) -> Option<Vec<Edit>> {
        let mut offered = report.findings.iter().rev().take(NEARBY).flat_map(|finding| &finding.fixes);
        if (!self.new_maps.is_empty() || self.target.is_null()) && offered.any(|fix| fix.title == title) {
            return None;
        }
        cx.edit(|editor| {
            let edits = match self.target.span() == self.holder.span() && self.target.is_map() {
                true => editor.remove(self.entry).map(|_| vec![self.wrapped(report.text)]),
                false => self.transplanted(editor, report.text),
            };
            editor.confirm_move(edits?, self.entry, self.target, self.new_maps)
        })
    }

    /// The new maps go around the entry where it stands.
    fn wrapped(&self, text: &str) -> Edit {
        let (span, mut keys) = (self.extent(text), String::new());
        let is_json = span.of(text).starts_with('"');
        let Some(column) = self.block_column(text) else {
            self.new_maps
                .iter()
                .for_each(|key| keys += &if is_json { format!("\"{key}\": {{") } else { format!("{key}: {{") });
            return Edit { span, text: keys + span.of(text) + &"}".repeat(self.new_maps.len()) };
        };
        let newline = if before(text, span.start() - column).ends_with("\r\n") { "\r\n" } else { "\n" };
        for (key, depth) in self.new_maps.iter().zip(1..) {
            keys += &format!("{key}:{newline}{}", " ".repeat(column + 2 * depth));
        }
        Edit { span, text: keys + &reindented(span.of(text), column, column + 2 * self.new_maps.len()) }
    }

    /// Has the editor add the key with a stand-in for its value, and puts the real value in place of that.
    fn transplanted(&self, editor: &Editor<'a, 'a>, text: &str) -> Edits {
        let keys = [self.new_maps, &[self.entry.key()]].concat();
        let (added, mut edits) = (editor.set(self.target, &keys, Value::Bool(true))?, editor.remove(self.entry)?);
        let [commas @ .., Edit { span, text: added }] = &added[..] else { return Err(Refusal::UnusualSyntax) };
        // Clients differ on the order of two insertions at one place, so these become one.
        let (joined, apart): (Vec<_>, Vec<_>) = commas.iter().cloned().partition(|comma| comma.span == *span);
        let added = joined.into_iter().map(|comma| comma.text).collect::<String>() + added;
        edits.extend(apart);
        let (lead, rest) = added.rsplit_once("true").ok_or(Refusal::UnusualSyntax)?;
        let new_line = if is_flow(self.target, text) { None } else { lead.rsplit_once('\n').map(|(_, line)| line) };
        let added = match new_line.zip(self.block_column(text)).zip(self.own_lines(text)) {
            Some(((line, column), lines)) => {
                let key = line.trim_start();
                lead.strip_suffix(key).unwrap_or(lead).to_owned()
                    + &reindented(lines, column, line.len() - key.len())
                    + rest
            }
            None => format!("{lead}{}{rest}", serde_json::json!(self.entry)),
        };
        match edits.iter_mut().find(|removal| removal.span.start() < span.end() && span.start() < removal.span.end()) {
            None => edits.push(Edit { span: *span, text: added }),
            // The entry is the last thing in the target, which then goes on where the entry's lines were.
            Some(removal) if new_line.is_some() && span.is_empty() => {
                let is_whole_lines = before(text, removal.span.start()).ends_with('\n');
                removal.text += if is_whole_lines { added.trim_start_matches(['\r', '\n']) } else { &added };
                removal.text += Span::new(span.end(), removal.span.end()).of(text);
            }
            Some(_) => return Err(Refusal::UnusualSyntax),
        }
        Ok(edits)
    }

    /// From the key to the value's last character. A block scalar's own span runs on to whatever follows it.
    fn extent(&self, text: &str) -> Span {
        let span = self.entry.key_span().through(self.entry.span());
        Span::new(span.start(), span.start() + span.of(text).trim_end().len())
    }

    fn block_column(&self, text: &str) -> Option<usize> {
        let lead = before(text, self.entry.key_span().start());
        (!is_flow(self.holder, text)).then(|| lead.len() - lead.rfind('\n').map_or(0, |at| at + 1))
    }

    /// The entry with the comment after it, unless it has an alias, which must not come before its anchor.
    fn own_lines<'t>(&self, text: &'t str) -> Option<&'t str> {
        let span = self.extent(text);
        let rest_of_line = text.get(span.end()..)?.lines().next().unwrap_or_default();
        Some(Span::new(span.start(), span.end() + rest_of_line.len()).of(text)).filter(|lines| !lines.contains(" *"))
    }
}

fn before(text: &str, offset: usize) -> &str {
    text.get(..offset).unwrap_or_default()
}

fn is_flow(map: Node, text: &str) -> bool {
    map.is_map() && map.span().of(text).starts_with('{')
}

/// Shifts every line but the first, whose indentation is not part of `lines`.
fn reindented(lines: &str, from: usize, to: usize) -> String {
    let shifted = |line: &str| {
        let indent = line.len() - line.trim_start_matches(' ').len();
        if line.trim_end_matches('\r').is_empty() {
            line.to_owned()
        } else {
            " ".repeat(to) + line.split_at(indent.min(from)).1
        }
    };
    let mut lines = lines.split('\n');
    lines.next().map(str::to_owned).into_iter().chain(lines.map(shifted)).collect::<Vec<_>>().join("\n")
}

/// Follows `keys` from `start` as far as they are written, taking a list's only item. Gives the keys that are left.
pub fn follow<'k, 'a>(start: Node<'a>, keys: &'k [&'a str]) -> Option<(Node<'a>, &'k [&'a str])> {
    let Some((next, deeper)) = keys.split_first().and_then(|(key, deeper)| Some((start.entry(key)?, deeper))) else {
        return Some((start, keys));
    };
    let item = if next.items().len() == 1 { next.items().next() } else { None };
    follow(if next.is_list() { item? } else { next }, deeper)
}
