//! The nesting of a document's words, in YAML or JSON that is still being typed. Unlike the reader, it never fails.

use crate::diagnostic::Span;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Root,
    Key,
    /// One item of a list. It has no text, and holds the item's keys or value.
    Item,
    Value,
    /// It stands where a key could, and has no colon yet.
    Bare,
}

#[derive(Clone, Copy)]
pub(super) struct Token {
    pub role: Role,
    /// Without its quotes.
    pub span: Span,
    pub is_quoted: bool,
    pub is_in_brackets: bool,
    parent: usize,
}

/// The tokens in the order written, so that those under one follow it directly.
pub(super) struct Outline<'t> {
    text: &'t str,
    tokens: Vec<Token>,
}

/// A token, with the way to those around it.
#[derive(Clone, Copy)]
pub(super) struct Word<'o> {
    outline: &'o Outline<'o>,
    index: usize,
}

/// The document that `offset` lies in, without the `---` lines around it.
pub(super) fn document_around(text: &str, offset: usize) -> Span {
    let (before, after) = text.split_at(offset);
    let separator = before.rfind("\n---").map(|at| at + 1).or(before.starts_with("---").then_some(0));
    let start = separator.map_or(0, |at| text[at..].find('\n').map_or(text.len(), |length| at + length + 1));
    Span::new(start, after.find("\n---").map_or(text.len(), |length| offset + length + 1))
}

pub(super) fn is_json(document: &str) -> bool {
    document.trim_ascii_start().strip_prefix('{').is_some_and(|rest| rest.trim_ascii_start().starts_with('"'))
}

impl<'t> Outline<'t> {
    pub fn of(text: &'t str, document: Span) -> Self {
        let (at, blocks, brackets) = (document.start(), Vec::new(), Vec::new());
        let text = &text[..document.end()];
        let mut scanner = Scanner { text, at, line_start: at, tokens: Vec::new(), blocks, brackets, open_key: None };
        scanner.add(Role::Root, 0);
        while let Some(&byte) = text.as_bytes().get(scanner.at) {
            scanner.step(byte);
        }
        Self { text, tokens: scanner.tokens }
    }

    pub fn word_at(&self, offset: usize) -> Option<Word<'_>> {
        let holds = |token: &Token| (token.span.start()..token.span.end()).contains(&offset);
        self.tokens.iter().position(holds).map(|index| Word { outline: self, index })
    }
}

impl<'o> Word<'o> {
    pub fn token(self) -> Token {
        self.outline.tokens[self.index]
    }

    pub fn is(self, other: Self) -> bool {
        self.index == other.index
    }

    pub fn role(self) -> Role {
        self.token().role
    }

    pub fn text(self) -> &'o str {
        self.token().span.of(self.outline.text)
    }

    /// A root is its own parent.
    pub fn parent(self) -> Self {
        if self.role() == Role::Root { self } else { Self { index: self.token().parent, ..self } }
    }

    /// The nearest key: itself, or the one that its list stands under.
    pub fn key(self) -> Self {
        let mut word = self;
        while !matches!(word.role(), Role::Key | Role::Root) {
            word = word.parent();
        }
        word
    }

    /// From the root down to this word.
    pub fn lineage(self) -> Vec<Self> {
        let up = |word: &Self| (word.role() != Role::Root).then(|| word.parent());
        let mut words: Vec<_> = std::iter::successors(Some(self), up).collect();
        words.reverse();
        words
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        let later = (self.index + 1..self.outline.tokens.len()).map(move |index| Self { index, ..self });
        let below = later.take_while(move |word| word.token().parent >= self.index && word.role() != Role::Root);
        below.filter(move |word| word.token().parent == self.index)
    }

    pub fn get(self, key: &str) -> Option<Self> {
        self.children().find(|child| child.role() == Role::Key && child.text() == key)
    }

    /// The scalar under this key or item, or the first one of its list.
    pub fn value(self) -> Option<Self> {
        let first = self.children().next()?;
        let first = if first.role() == Role::Item { first.children().next()? } else { first };
        matches!(first.role(), Role::Value | Role::Bare).then_some(first)
    }

    /// Empty if there is none.
    pub fn value_of(self, key: &str) -> &'o str {
        self.get(key).and_then(Self::value).map_or("", Self::text)
    }
}

struct Scanner<'t> {
    text: &'t str,
    at: usize,
    line_start: usize,
    tokens: Vec<Token>,
    /// The open keys and items, each with its depth: twice its column, and one more for an item, whose dash may stand
    /// right below its key.
    blocks: Vec<(usize, usize)>,
    /// For each open bracket, the token that holds its contents, and whether it is a list.
    brackets: Vec<(usize, bool)>,
    /// The key whose value comes next.
    open_key: Option<usize>,
}

impl Scanner<'_> {
    fn step(&mut self, byte: u8) {
        let is_block = self.brackets.is_empty();
        match byte {
            b'\n' | b'\r' => return self.start_line(),
            b'#' => return self.skip_to(&['\n', '\r']),
            b'&' | b'!' => return self.skip_to(&[' ', '\n', '\r']),
            b' ' | b'\t' => {}
            b'-' if is_block && self.open_key.is_none() && self.is_blank_at(self.at + 1) => {
                let depth = self.depth() + 1;
                let parent = self.block_above(depth);
                let item = self.add(Role::Item, parent);
                self.blocks.push((depth, item));
            }
            b'{' | b'[' => {
                let (holder, _) = self.next_place();
                // Each of several JSON values in a row is a document.
                let holder = if holder == 0 { self.add(Role::Root, 0) } else { holder };
                self.brackets.push((holder, byte == b'['));
            }
            b'}' | b']' | b',' => {
                self.brackets.pop_if(|_| byte != b',');
                self.open_key = None;
            }
            _ => return self.scalar(byte),
        }
        self.at += 1;
    }

    /// Brackets that were left open end where the indentation falls back.
    fn start_line(&mut self) {
        self.line_start = self.at + 1;
        let content = self.text[self.line_start..].trim_start_matches([' ', '\t']);
        self.at = self.text.len() - content.len();
        let has_fallen_back = self.blocks.last().is_some_and(|&(depth, _)| self.depth() <= depth);
        if has_fallen_back && !content.starts_with(['\n', '\r', '#', '}', ']']) {
            self.brackets.clear();
        }
        if self.brackets.is_empty() {
            self.open_key = None;
        }
    }

    fn scalar(&mut self, first: u8) {
        let (is_quoted, is_block, depth) = (matches!(first, b'"' | b'\''), self.brackets.is_empty(), self.depth());
        let (span, end) = if is_quoted { self.quoted(first) } else { self.plain() };
        let after_colon = self.text[end..].trim_start_matches([' ', '\t']).strip_prefix(':');
        let is_key = after_colon.is_some() && !(is_block && self.open_key.is_some());
        if is_key {
            self.open_key = None;
        }
        let (parent, role) = self.next_place();
        let index = self.add(if is_key { Role::Key } else { role }, parent);
        (self.tokens[index].span, self.tokens[index].is_quoted) = (span, is_quoted);
        self.at = after_colon.map_or(end, |rest| self.text.len() - rest.len());
        self.open_key = is_key.then_some(index);
        if is_key && is_block {
            self.blocks.push((depth, index));
        }
    }

    /// The contents, and where the scalar ends. A quote that is not closed ends with its line.
    fn quoted(&self, quote: u8) -> (Span, usize) {
        let mut is_escaped = false;
        for (at, &byte) in self.text.as_bytes().iter().enumerate().skip(self.at + 1) {
            if matches!(byte, b'\n' | b'\r') || (byte == quote && !is_escaped) {
                return (Span::new(self.at + 1, at), at + usize::from(byte == quote));
            }
            is_escaped = !is_escaped && quote == b'"' && byte == b'\\';
        }
        (Span::new(self.at + 1, self.text.len()), self.text.len())
    }

    fn plain(&self) -> (Span, usize) {
        let bytes = self.text.as_bytes();
        let is_mark = |at: usize| !self.brackets.is_empty() && bytes.get(at).is_some_and(|it| b",[]{}".contains(it));
        let ends_at = |&at: &usize| match bytes[at] {
            b'\n' | b'\r' => true,
            b':' => self.is_blank_at(at + 1) || is_mark(at + 1),
            b'#' => self.is_blank_at(at - 1),
            _ => is_mark(at),
        };
        let end = (self.at..bytes.len()).find(ends_at).unwrap_or(bytes.len());
        (Span::new(self.at, self.at + self.text[self.at..end].trim_ascii_end().len()), end)
    }

    /// The parent of what begins here, and what a scalar with no colon is there.
    fn next_place(&mut self) -> (usize, Role) {
        match (self.open_key.take(), self.brackets.last()) {
            (Some(key), _) => (key, Role::Value),
            (None, Some(&(list, true))) => (self.add(Role::Item, list), Role::Value),
            (None, Some(&(map, false))) => (map, Role::Bare),
            (None, None) => (self.block_above(self.depth()), Role::Bare),
        }
    }

    fn block_above(&mut self, depth: usize) -> usize {
        while self.blocks.pop_if(|(open, _)| *open >= depth).is_some() {}
        self.blocks.last().map_or(0, |&(_, token)| token)
    }

    fn add(&mut self, role: Role, parent: usize) -> usize {
        let is_in_brackets = !self.brackets.is_empty();
        self.tokens.push(Token { role, span: Span::default(), is_quoted: false, is_in_brackets, parent });
        self.tokens.len() - 1
    }

    fn depth(&self) -> usize {
        2 * (self.at - self.line_start)
    }

    fn is_blank_at(&self, at: usize) -> bool {
        self.text.as_bytes().get(at).is_none_or(u8::is_ascii_whitespace)
    }

    fn skip_to(&mut self, stops: &[char]) {
        self.at += self.text[self.at..].find(stops).unwrap_or(self.text.len() - self.at);
    }
}
