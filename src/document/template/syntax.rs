//! Finds the placeholders that have marks around them.

use std::ops::Range;

use memchr::memmem;

use crate::document::text::ByteSet;

/// How far a closing mark is looked for, which keeps a scan linear.
const LONGEST: usize = 400;
const MOST_BRACES: usize = 24;

static OPENS_NOTHING: ByteSet = ByteSet::of(b"${<%@_").inverse();
pub(super) static IN_NAME: ByteSet = ByteSet::ALPHANUMERIC.and(b"_");
static IN_FIELD: ByteSet = ByteSet::ALPHANUMERIC.and(b"_.-");
static IN_PHRASE: ByteSet = ByteSet::ALPHANUMERIC.and(b"_.-/|,'()@: ");
static IN_CAPITALS: ByteSet = ByteSet::DIGITS.and_range(b'A', b'Z').and(b"_");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Style {
    /// `${NAME}`, `$NAME`
    Dollar,
    /// `$(NAME)`: Kubernetes' own in a command, and Kustomize's or a pipeline's elsewhere.
    Reference,
    /// `{{ name }}`, `${{ name }}`, `<%= name %>`
    Expression,
    /// `{% if %}`, `%{ if }`
    Control,
    /// `{name}`, `%(name)s`, `<name>`, `__NAME__`, `%NAME%`, `@NAME@`
    Marked,
    /// `%s`, `%d`, and `{}` in a word
    Format,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Placeholder<'t> {
    pub range: Range<usize>,
    pub style: Style,
    /// What stands between the marks.
    pub inner: &'t str,
}

impl<'t> Placeholder<'t> {
    /// The variable, without any default: `A` in `${A:=1}` and in `{{ .A }}`.
    pub fn name(&self) -> &'t str {
        match self.style {
            Style::Dollar => self.default().map_or(self.inner, |(name, _)| name),
            _ => self.inner.trim_matches([' ', '-']).trim_start_matches('.'),
        }
    }

    /// The name and the default of `${A:=1}`, `${A:-1}`, `${A=1}` and `${A-1}`.
    pub fn default(&self) -> Option<(&'t str, &'t str)> {
        let (name, rest) = self.inner.split_at(IN_NAME.skip(self.inner.as_bytes(), 0));
        let default = rest.strip_prefix(':').unwrap_or(rest).strip_prefix(['=', '-'])?;
        (self.style == Style::Dollar).then_some((name, default))
    }
}

/// In their order. `$$` hides what follows it, as it does from every tool.
pub(crate) fn placeholders(text: &str) -> impl Iterator<Item = Placeholder<'_>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            at = OPENS_NOTHING.skip(text.as_bytes(), at);
            let rest = text.get(at..).filter(|rest| !rest.is_empty())?;
            if let Some(found) = starting_at(text, at) {
                at = found.range.end;
                return Some(found);
            }
            at += if rest.starts_with("$${") { 3 } else { 1 + usize::from(rest.starts_with("$$")) };
        }
    })
}

pub(super) fn starting_at(text: &str, at: usize) -> Option<Placeholder<'_>> {
    let rest = &text.as_bytes()[at..text.len().min(at + LONGEST)];
    let follows_word = at > 0 && ByteSet::ALPHANUMERIC.has(text.as_bytes()[at - 1]);
    // Each of these gives the lengths of the opening mark, of what is inside, and of the closing mark.
    let until = |open: usize, close: &str| Some((open, memmem::find(&rest[open..], close.as_bytes())?, close.len()));
    let run = |open: usize, set: &ByteSet, close: &str| {
        let end = set.skip(rest, open);
        (end > open && rest[end..].starts_with(close.as_bytes())).then_some((open, end - open, close.len()))
    };
    let (style, lengths) = match rest {
        [b'$', b'{', b'{', ..] => (Style::Expression, until(3, "}}")),
        [b'$', b'{', ..] => (Style::Dollar, in_braces(rest)),
        [b'$', b'(', ..] => (Style::Reference, run(2, &IN_FIELD, ")")),
        [b'$', b'A'..=b'Z' | b'a'..=b'z' | b'_', ..] => (Style::Dollar, run(1, &IN_NAME, "")),
        [b'{', b'{', ..] => (Style::Expression, until(2, "}}")),
        [b'{', b'%', ..] => (Style::Control, until(2, "%}")),
        [b'{', b'}', ..] if at > 0 && (follows_word || text.as_bytes()[at - 1] == b'-') => {
            (Style::Format, Some((1, 0, 1)))
        }
        [b'{', ..] => (Style::Marked, run(1, &IN_FIELD, "}")),
        [b'%', b'{', ..] => (Style::Control, in_braces(rest)),
        [b'%', b'(', ..] => (Style::Marked, run(2, &IN_NAME, ")s").or_else(|| run(2, &IN_NAME, ")d"))),
        [b'%', b's' | b'd', after @ ..] if !after.first().is_some_and(u8::is_ascii_alphanumeric) => {
            (Style::Format, Some((1, 1, 0)))
        }
        [b'%', b'%', ..] => (Style::Marked, run(2, &IN_FIELD, "%%")),
        [b'%', b'A'..=b'Z', ..] => (Style::Marked, run(1, &IN_CAPITALS, "%").filter(|&(_, inner, _)| inner > 2)),
        [b'@', b'@', ..] => (Style::Marked, run(2, &IN_FIELD, "@@")),
        [b'@', b'A'..=b'Z', ..] => (Style::Marked, run(1, &IN_CAPITALS, "@")),
        [b'<', b'%', b'=', ..] => (Style::Expression, until(3, "%>")),
        [b'<', b'<', b'A'..=b'Z' | b'a'..=b'z', ..] => (Style::Marked, run(2, &IN_PHRASE, ">>")),
        // `sort <in >out` is a shell's.
        [b'<', b'A'..=b'Z' | b'a'..=b'z', ..] => {
            (Style::Marked, run(1, &IN_PHRASE, ">").filter(|&(_, inner, _)| rest[inner] != b' '))
        }
        [b'_', b'_', b'A'..=b'Z' | b'a'..=b'z', ..] if !follows_word => {
            let name = &rest[2..IN_FIELD.skip(rest, 2)];
            let inner = memmem::find(name, b"__").filter(|&end| !matches!(&name[..end], b"init" | b"main" | b"name"));
            (Style::Marked, inner.map(|inner| (2, inner, 2)))
        }
        _ => return None,
    };
    let (open, inner, close) = lengths?;
    let inner_text = text.get(at + open..at + open + inner).filter(|inner| !inner.contains('\n'))?;
    Some(Placeholder { range: at..at + open + inner + close, style, inner: inner_text })
}

/// For a text that begins with a sign and `{`. Braces may nest, as in `${A:-${B}}`.
fn in_braces(text: &[u8]) -> Option<(usize, usize, usize)> {
    let mut depth = 0;
    let close = memchr::memchr2_iter(b'{', b'}', text).take(MOST_BRACES).find(|&at| {
        depth += if text[at] == b'{' { 1 } else { -1 };
        depth == 0
    })?;
    Some((2, close - 2, 1))
}
