//! A Go template as lines of text with actions in them. It is never run here, only compared with what `helm` printed.

use crate::diagnostic::Span;

pub(super) struct Template<'t> {
    pub text: &'t str,
    /// Those that are not blank. An action of several lines counts as part of the line on which it starts.
    pub lines: Vec<Line>,
}

#[derive(Default)]
pub(super) struct Line {
    pub indent: usize,
    pub pieces: Vec<Piece>,
}

#[derive(Clone, Copy)]
pub(super) enum Piece {
    Text(Span),
    /// With its braces.
    Action(Span),
}

/// A piece of a template's line, and the part of a rendered line that it printed.
pub(super) type Printed = (Piece, Span);

impl<'t> Template<'t> {
    pub fn read(text: &'t str) -> Self {
        let (mut lines, mut line, mut at) = (Vec::new(), Line::default(), 0);
        while at < text.len() {
            let rest = &text[at..];
            let line_end = rest.find('\n').unwrap_or(rest.len());
            let action = rest[..line_end].find("{{");
            let mut piece = &rest[..action.unwrap_or(line_end)];
            let mut start = at;
            if line.pieces.is_empty() {
                line.indent = piece.len() - piece.trim_start().len();
                (start, piece) = (start + line.indent, piece.trim_start());
            }
            piece = if action.is_none() { piece.trim_end() } else { piece };
            if !piece.is_empty() {
                line.pieces.push(Piece::Text(Span::new(start, start + piece.len())));
            }
            match action {
                Some(offset) => {
                    let end = at + offset + action_length(&rest[offset..]);
                    line.pieces.push(Piece::Action(Span::new(at + offset, end)));
                    at = end;
                }
                None => {
                    lines.push(std::mem::take(&mut line));
                    at += line_end + 1;
                }
            }
        }
        lines.push(line);
        lines.retain(|line| !line.pieces.is_empty());
        Self { text, lines }
    }

    /// The words between the braces of each action, with its line.
    pub fn actions(&self) -> impl Iterator<Item = (&'t str, &Line)> {
        self.lines.iter().flat_map(move |line| line.actions().map(move |span| (words_of(span.of(self.text)), line)))
    }

    /// How `line` would have printed `rendered`, which has no indentation. Spans in it count from its start.
    pub fn compare(&self, line: &Line, rendered: &str) -> Option<Vec<Printed>> {
        let is_silent = |piece: &Piece| match piece {
            Piece::Action(span) => is_control(words_of(span.of(self.text))),
            Piece::Text(span) => span.of(self.text).trim().is_empty(),
        };
        let pieces = &line.pieces[line.pieces.iter().position(|piece| !is_silent(piece))?..];
        // After an `if` inside a line, any of its branches may follow.
        let branch = pieces.iter().position(|piece| matches!(piece, Piece::Action(_)) && is_silent(piece));
        let pieces = branch.map_or(pieces, |branch| &pieces[..=branch]);
        if pieces.iter().all(|piece| matches!(piece, Piece::Action(_))) {
            return None;
        }
        let (mut printed, mut at, mut open) = (Vec::new(), 0, None);
        for (index, &piece) in pieces.iter().enumerate() {
            let Piece::Text(span) = piece else {
                open = open.or(Some(piece));
                continue;
            };
            let rest = &rendered[at..];
            // The space after a colon is gone where the action printed nothing.
            let (whole, cut) = (span.of(self.text), span.of(self.text).trim_end());
            let is_last = index + 1 == pieces.len();
            let find = |text: &str| match open {
                None => rest.starts_with(text).then_some(0),
                Some(_) if is_last => rest.strip_suffix(text).map(str::len),
                Some(_) => rest.find(text),
            };
            let (skipped, text) = match find(whole) {
                Some(skipped) => (skipped, whole),
                None => (find(cut).filter(|skipped| skipped + cut.len() == rest.len())?, cut),
            };
            printed.extend(open.take().map(|action| (action, Span::new(at, at + skipped))));
            printed.push((piece, Span::new(at + skipped, at + skipped + text.len())));
            at += skipped + text.len();
        }
        printed.extend(open.map(|action| (action, Span::new(at, rendered.len()))));
        (open.is_some() || at == rendered.len()).then_some(printed)
    }
}

impl Line {
    pub fn actions(&self) -> impl Iterator<Item = Span> {
        self.pieces.iter().filter_map(|piece| if let Piece::Action(span) = piece { Some(*span) } else { None })
    }

    pub fn starts_with_text(&self) -> bool {
        matches!(self.pieces.first(), Some(Piece::Text(_)))
    }

    pub fn span(&self) -> Span {
        let spans = self.pieces.iter().map(|(Piece::Text(span) | Piece::Action(span))| *span);
        spans.reduce(Span::through).unwrap_or_default()
    }
}

/// Up to the closing braces. Those in a string or a comment do not count.
fn action_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let mut at = "{{".len();
    while at < bytes.len() {
        let closing =
            |mark: &str, from: usize| text[from..].find(mark).map_or(text.len(), |end| from + end + mark.len());
        at = match bytes[at..] {
            [b'}', b'}', ..] => return at + 2,
            [b'/', b'*', ..] => closing("*/", at + 2),
            [b'`', ..] => closing("`", at + 1),
            [b'"', ..] => {
                let mut end = at + 1;
                while end < bytes.len() && !matches!(bytes[end], b'"' | b'\n') {
                    end += if bytes[end] == b'\\' { 2 } else { 1 };
                }
                end + 1
            }
            _ => at + 1,
        };
    }
    text.len()
}

pub(super) fn words_of(action: &str) -> &str {
    action.trim_start_matches("{{").trim_end_matches("}}").trim_matches('-').trim()
}

/// It decides what is printed, and prints nothing itself.
pub(super) fn is_control(words: &str) -> bool {
    let mut parts = words.split_whitespace();
    match parts.next() {
        Some("if" | "else" | "end" | "range" | "with" | "define" | "block") => true,
        Some(first) if first.starts_with('$') => matches!(parts.next(), Some(":=" | "=")),
        _ => words.starts_with("/*"),
    }
}

/// The keys of each `.Values.a.b` in an action.
pub(super) fn values_in(words: &str) -> impl Iterator<Item = Vec<&str>> {
    words.split(".Values.").skip(1).map(|rest| {
        let end = rest.find(|c: char| !c.is_alphanumeric() && c != '_' && c != '.').unwrap_or(rest.len());
        rest[..end].split('.').filter(|key| !key.is_empty()).collect()
    })
}
