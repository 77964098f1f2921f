//! Where kubectl's YAML, which descends from libyaml, parts from the YAML 1.2 of our parser.
//!
//! What only kubectl refuses is caught between the parser's events. What only kubectl accepts is rewritten into
//! text of the same length that both read alike, so that no span moves, and then parsed again.

use super::Syntax;
use crate::diagnostic::{Edit, Span};

pub(super) enum Difference {
    Refused(Syntax, Span),
    Rewrite(Edit),
}

/// What the latest token was, as far as it bears on the blanks after it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Token {
    PlainScalar,
    BlockScalar,
    Other,
}

fn rewrite(at: usize, text: String) -> Difference {
    Difference::Rewrite(Edit { span: Span::new(at, at + text.len()), text })
}

/// In `"a"# note` the comment needs no space before it. It gives up its own text to make room for one.
pub(super) fn comment_without_space(source: &str, at: usize) -> Option<Difference> {
    let start = at + source.get(at..)?.find('#')?;
    let length = source[start..].find(['\r', '\n']).unwrap_or(source.len() - start);
    Some(rewrite(start, " ".repeat(length)))
}

/// The `|` of a block scalar may stand below its key, and no further in.
pub(super) fn header_below_key(source: &str, at: usize) -> Option<Difference> {
    let key_end = source.get(..at)?.trim_ascii_end();
    let is_header = source[at..].starts_with(['|', '>']) && key_end.ends_with([':', '-']);
    (is_header && source[key_end.len()..at].contains('\n'))
        .then(|| rewrite(key_end.len(), " ".repeat(at - key_end.len())))
}

/// A lone `-` is a value between brackets, as in `[kubectl, apply, -f, -]`.
pub(super) fn lone_dash(source: &str, at: usize) -> Option<Difference> {
    let dash = source.get(..=at)?.rfind('-')?;
    Some(rewrite(dash, "x".to_owned()))
}

/// Stands for `\'` while the text is parsed, being one character of as many bytes.
pub(super) const ESCAPED_APOSTROPHE: char = '\u{2bc}';

/// `\'` is an escape in double quotes.
pub(super) fn escaped_apostrophe(source: &str, at: usize) -> Option<Difference> {
    let rest = source.get(at..)?;
    let (offset, _) = rest
        .match_indices("\\'")
        .find(|&(offset, _)| source[..at + offset].bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 0)?;
    Some(rewrite(at + offset, ESCAPED_APOSTROPHE.to_string()))
}

/// Between brackets, tabs may indent.
pub(super) fn tabs_in_brackets(source: &str, at: usize) -> Option<Difference> {
    let start = source.get(..at)?.rfind('\n')? + 1;
    let line = &source[start..];
    let indentation = &line[..line.len() - line.trim_start_matches([' ', '\t']).len()];
    indentation.contains('\t').then(|| rewrite(start, " ".repeat(indentation.len())))
}

/// The first line of a block scalar sets its indentation, so a tab may not lead it unless the header gives a number.
pub(super) fn tab_opening_block(source: &str, header: Span, body: Span) -> Option<Difference> {
    let (_, indicators) = header.of(source).rsplit_once(['|', '>'])?;
    let is_measured = !indicators.trim_start_matches(['+', '-']).starts_with(|c: char| c.is_ascii_digit());
    let text = body.of(source).trim_start_matches([' ', '\r', '\n']);
    let at = body.end() - text.len();
    (is_measured && text.starts_with('\t')).then(|| Difference::Refused(Syntax::Tab, Span::new(at, at + 1)))
}

/// Between brackets, `?` ends an unquoted value, `:` cannot start one, and `:` is part of one unless a blank follows.
pub(super) fn plain_in_brackets(source: &str, span: Span, is_key: bool) -> Option<Difference> {
    let (value, start) = (span.of(source), span.start());
    let refuse = |offset: usize, mark| {
        Difference::Refused(Syntax::MarkInBrackets(mark), Span::new(start + offset, start + offset + 1))
    };
    match (value.find('?'), source.as_bytes().get(span.end()..)?) {
        (Some(0), _) => is_key.then(|| rewrite(start, " ".to_owned())),
        (Some(offset), _) => Some(refuse(offset, '?')),
        _ if value.starts_with(':') => Some(refuse(0, ':')),
        (_, [b':', b',' | b']' | b'}', ..]) if !value.is_empty() => Some(rewrite(span.end(), "_".to_owned())),
        _ => None,
    }
}

/// An anchor's name has only letters, digits, `-` and `_`.
pub(super) fn anchor_name(source: &str, span: Span) -> Option<Difference> {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
    let (offset, stray) = span.of(source).char_indices().skip(1).find(|&(_, c)| !is_allowed(c))?;
    match stray {
        // These end the name there, and what they then mean is too rare to follow.
        '?' | ':' | '%' | '@' | '`' if offset > 1 => None,
        _ => Some(Difference::Refused(Syntax::AnchorName, span)),
    }
}

/// Outside brackets no tab may follow a `-`, or lead a line, even an empty one, except as the tail of an unquoted value.
pub(super) fn tab_between_tokens(source: &str, gap: Span, latest: Token, column: usize) -> Option<Difference> {
    let (mut offset, mut is_in_value) = (gap.start(), latest == Token::PlainScalar);
    for (number, line) in gap.of(source).split_inclusive('\n').enumerate() {
        let content = line.trim_start_matches(' ');
        let spaces = line.len() - content.len();
        let is_leading_tab = number > 0 && content.starts_with('\t') && latest != Token::BlockScalar;
        if is_leading_tab && !(is_in_value && spaces > column) {
            return Some(Difference::Refused(Syntax::Tab, Span::new(offset + spaces, offset + spaces + 1)));
        }
        let after_dash = content.trim_start_matches(['-', ' ']);
        if content.starts_with('-') && after_dash.starts_with('\t') {
            let at = offset + line.len() - after_dash.len();
            return Some(Difference::Refused(Syntax::Tab, Span::new(at, at + 1)));
        }
        is_in_value &= line.trim_ascii().is_empty();
        offset += line.len();
    }
    None
}
