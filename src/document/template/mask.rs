//! Makes YAML of a template whose placeholders or control lines break it. Every byte keeps its offset, so a finding
//! lands on the user's own line.

use super::syntax::{Placeholder, Style, placeholders};
use crate::diagnostic::Span;
use crate::document::node::{Content, Data};
use crate::document::{Arena, Fault, Node};

/// How far the end of a comment or a statement of several lines is looked for.
const LONGEST_STATEMENT: usize = 4096;
/// How far up the key above a gap is looked for.
const MOST_LINES_UP: usize = 200;

/// What a template's control lines do to a document.
#[derive(Clone, Copy, Default)]
pub(crate) struct Layout<'t> {
    /// The stretches that may be left out: the first branch of an `if`, the body of a loop. Other branches are not read.
    pub optional: &'t [Span],
    pub gaps: &'t [Gap<'t>],
    pub has_control_lines: bool,
    /// Why it cannot be read as it is written.
    pub fault_as_written: Option<&'t Fault<'t>>,
}

/// A line that stands for any number of entries or items.
#[derive(Clone, Copy)]
pub(crate) struct Gap<'t> {
    pub at: usize,
    /// The key that it stands under. Empty if that cannot be told.
    pub key: &'t str,
    pub key_span: Span,
}

pub(in crate::document) struct Masked<'t> {
    original: &'t str,
    pub text: String,
    marks: Marks<'t>,
}

/// Those of the whole file, each list in order.
#[derive(Default)]
struct Marks<'t> {
    /// Inner ones come first, as they end first.
    optional: Vec<Span>,
    gaps: Vec<Gap<'t>>,
    blanked: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Statement {
    Open,
    /// It opens text that is not put here, such as a macro.
    Define,
    Else,
    End,
    /// A comment or an assignment.
    Silent,
    /// It puts text here.
    Output,
}

/// An `if` or a loop that is still open.
struct Block {
    start: usize,
    /// Its own text, from here on, is not read.
    is_hidden: bool,
}

struct Masker<'t> {
    original: &'t str,
    bytes: Vec<u8>,
    marks: Marks<'t>,
    blocks: Vec<Block>,
    hidden_blocks: usize,
}

impl<'t> Masked<'t> {
    pub fn new(original: &'t str) -> Self {
        let (bytes, marks) = (original.as_bytes().to_vec(), Marks::default());
        let mut masker = Masker { original, bytes, marks, blocks: Vec::new(), hidden_blocks: 0 };
        masker.mask_all();
        // Only whole characters were overwritten.
        let text = String::from_utf8(masker.bytes).unwrap_or_else(|_| original.to_owned());
        Self { original, text, marks: masker.marks }
    }

    pub fn differs_in(&self, span: Span) -> bool {
        span.of(&self.text) != span.of(self.original)
    }

    pub fn layout_of(&self, document: Span) -> Layout<'_> {
        fn within<T>(all: &[T], span: Span, offset: fn(&T) -> usize) -> &[T] {
            let [first, end] = [span.start(), span.end()].map(|edge| all.partition_point(|it| offset(it) < edge));
            &all[first..end]
        }
        Layout {
            optional: within(&self.marks.optional, document, |block| block.end()),
            gaps: within(&self.marks.gaps, document, |gap| gap.at),
            has_control_lines: !within(&self.marks.blanked, document, |&at| at).is_empty(),
            fault_as_written: None,
        }
    }

    /// Gives a tree that was read from the mask the user's own keys and values.
    pub fn restore<'a>(&'a self, root: Node<'a>, arena: Arena<'a>) -> Node<'a> {
        Node(arena.0.alloc(self.restored(root.0, arena)))
    }

    fn restored<'a>(&'a self, data: &Data<'a>, arena: Arena<'a>) -> Data<'a> {
        // A string with escapes is no slice of the text. It keeps its mask, which is a placeholder too.
        let as_written = |masked: &'a str| {
            let offset = masked.as_ptr().addr().wrapping_sub(self.text.as_ptr().addr());
            self.original.get(offset..).and_then(|rest| rest.get(..masked.len())).unwrap_or(masked)
        };
        let all =
            |children: &[Data<'a>]| &*arena.0.alloc_slice_fill_iter(children.iter().map(|it| self.restored(it, arena)));
        let content = match data.content {
            Content::String(text) => Content::String(as_written(text)),
            Content::List(items) => Content::List(all(items)),
            Content::Map(entries) => Content::Map(all(entries)),
            other => other,
        };
        Data { key: as_written(data.key), ..data.with_content(content) }
    }
}

impl<'t> Masker<'t> {
    fn mask_all(&mut self) {
        let (mut start, mut block_scalar_parent) = (0, None);
        while let Some(line) = self.original[start..].split_inclusive('\n').next() {
            let (content, indent) = (line.trim_ascii(), line.len() - line.trim_ascii_start().len());
            let (at, mut end) = (start + indent, start + line.len());
            let is_data = block_scalar_parent.is_some_and(|parent| indent > parent);
            if content.is_empty() || is_data || content.starts_with('#') {
                if self.hidden_blocks > 0 {
                    self.blank(at, end);
                }
            } else if let Some(length) = long_statement(&self.original[at..], content) {
                end = at + length;
                self.blank(at, end);
            } else if self.mask_control_line(content, at, indent, block_scalar_parent.is_some()) {
                self.blank(at, end);
                if block_scalar_parent.is_some() {
                    // A line of spaces would set a block scalar's indentation. Lines are counted in the user's text.
                    self.bytes[start..end].fill(b'\n');
                }
            } else if let Some((head, indent)) = lines_after_head(content) {
                self.blank(at + head, end);
                indent.inspect(|&indent| self.add_gap(at + content.len(), indent));
            } else {
                self.mask_values(content, at);
                block_scalar_parent = opens_block_scalar(content).then(|| indent + dashes(content, true));
            }
            start = end;
        }
    }

    /// Says whether the line has nothing for YAML to read.
    fn mask_control_line(&mut self, content: &'t str, at: usize, indent: usize, may_be_in_scalar: bool) -> bool {
        let tags: Vec<_> = placeholders(content).collect();
        let was_hidden = self.hidden_blocks > 0;
        for tag in &tags {
            self.follow(statement(tag), at + tag.range.start);
        }
        let code = content.split(" #").next().unwrap_or_default().trim_end();
        let ends = std::iter::once(0).chain(tags.iter().map(|tag| tag.range.end));
        let starts = tags.iter().map(|tag| tag.range.start.min(code.len())).chain([code.len()]);
        let is_all_tags =
            ends.zip(starts).all(|(end, start)| code.get(end..start).is_none_or(|it| it.trim().is_empty()));
        let leads = |tag: &Placeholder<'_>| tag.range.start == 0 && statement(tag) != Statement::Output;
        let is_ellipsis =
            matches!(code, "..." | "…" | "[...]" | "(...)" | "....") && self.continues_after(at + content.len());
        if is_ellipsis || is_all_tags || tags.first().is_some_and(leads) {
            let has_output = !is_all_tags || tags.iter().any(|tag| statement(tag) == Statement::Output);
            if (is_ellipsis || has_output) && !was_hidden {
                self.add_gap(at, stated_indent(code).unwrap_or(indent));
            } else if may_be_in_scalar && !was_hidden && self.continues_scalar(at + content.len()) {
                self.add_gap(at, 0);
            }
            return true;
        }
        was_hidden
    }

    fn follow(&mut self, statement: Statement, at: usize) {
        match statement {
            Statement::Open | Statement::Define => {
                let is_hidden = statement == Statement::Define;
                self.hidden_blocks += usize::from(is_hidden);
                self.blocks.push(Block { start: at, is_hidden });
            }
            Statement::Else | Statement::End => {
                let Some(block) = self.blocks.pop() else { return };
                self.hidden_blocks -= usize::from(block.is_hidden);
                if !block.is_hidden {
                    self.marks.optional.push(Span::new(block.start, at));
                }
                if statement == Statement::Else {
                    self.follow(Statement::Define, at);
                }
            }
            Statement::Silent | Statement::Output => {}
        }
    }

    /// Writes each placeholder as `$___`, which YAML takes anywhere. From a statement on, all of a value is one.
    fn mask_values(&mut self, content: &str, at: usize) {
        let mut tags: Vec<_> = placeholders(content).collect();
        if let Some(first) = tags.iter().position(|tag| statement(tag) != Statement::Output) {
            let last = tags.iter().rposition(|tag| statement(tag) != Statement::Output).unwrap_or(first);
            tags[first].range.end = tags[last].range.end;
            tags.drain(first + 1..=last);
        }
        for Placeholder { range, .. } in tags {
            self.bytes[at + range.start..at + range.end].fill(b'_');
            self.bytes[at + range.start] = b'$';
        }
    }

    fn blank(&mut self, start: usize, end: usize) {
        self.marks.blanked.push(start);
        self.bytes[start..end].iter_mut().filter(|byte| !matches!(byte, b'\n' | b'\r')).for_each(|byte| *byte = b' ');
    }

    /// `indent` is that of the text that the gap stands for.
    fn add_gap(&mut self, at: usize, indent: usize) {
        let mut gap = Gap { at, key: "", key_span: Span::default() };
        let mut end = at;
        for line in self.bytes[..at].rsplit(|&byte| byte == b'\n').take(MOST_LINES_UP) {
            let start = end - line.len();
            end = start.saturating_sub(1);
            // A line that was filled with breaks may start inside a character.
            let content = self.original.get(start..start + line.trim_ascii_end().len()).unwrap_or("").trim_ascii();
            let column = line.len() - line.trim_ascii_start().len();
            if line.trim_ascii().is_empty() || content.starts_with('#') || column > indent {
                continue;
            }
            let key_at = dashes(content, false);
            let key = content[key_at..].split(" #").next().and_then(|code| code.trim_end().strip_suffix(':'));
            // A list's items may stand as far left as its key, and so may the entries beside that key.
            if let Some(key) = key.filter(|_| column + key_at <= indent) {
                let key_start = start + column + key_at;
                gap.key_span = Span::new(key_start, key_start + key.len());
                gap.key = if column + key_at < indent { key } else { "" };
            }
            if key.is_some() || column < indent {
                break;
            }
        }
        self.marks.gaps.push(gap);
    }

    /// At the left edge, `...` ends a document if nothing but the next one follows.
    fn continues_after(&self, end: usize) -> bool {
        let is_indented = !self.original[..end].trim_end_matches('.').ends_with('\n');
        let next =
            self.original[end..].lines().take(MOST_LINES_UP).find(|it| !it.trim().is_empty() && !it.starts_with('#'));
        is_indented || next.is_some_and(|line| line.starts_with(' '))
    }

    /// The next line is neither a key nor an item, so a statement before it stands inside a script.
    fn continues_scalar(&self, end: usize) -> bool {
        let next = self.original[end..].lines().nth(1).unwrap_or_default().trim_ascii();
        let is_key = next.split_once(':').is_some_and(|(key, _)| !key.contains(' '));
        !next.is_empty() && !is_key && !next.starts_with(['-', '{', '%', '#'])
    }
}

fn statement(tag: &Placeholder<'_>) -> Statement {
    let inner = tag.inner.trim_start_matches(['-', '~', '+', ' ']);
    let keyword = inner.split(|character: char| !character.is_ascii_alphanumeric() && character != '_').next();
    match (tag.style, keyword.unwrap_or_default()) {
        (Style::Control, "if" | "for" | "with" | "block" | "filter") => Statement::Open,
        (Style::Control, "macro") => Statement::Define,
        (Style::Control, "set") if !inner.contains('=') => Statement::Define,
        (Style::Control, "else" | "elif") => Statement::Else,
        (Style::Control, "endif" | "endfor" | "endwith" | "endblock" | "endfilter" | "endmacro" | "endset") => {
            Statement::End
        }
        (Style::Control, "set" | "import" | "from" | "raw" | "endraw" | "do") => Statement::Silent,
        (Style::Expression, "if" | "range" | "with" | "block") => Statement::Open,
        (Style::Expression, "define") => Statement::Define,
        (Style::Expression, "else") => Statement::Else,
        (Style::Expression, "end") => Statement::End,
        (Style::Expression, "") if inner.starts_with("/*") || (inner.starts_with('$') && inner.contains("= ")) => {
            Statement::Silent
        }
        _ => Statement::Output,
    }
}

/// The length of a comment or an assignment at the start of `rest` that its first line, `line`, does not hold whole.
fn long_statement(rest: &str, line: &str) -> Option<usize> {
    let action = line.get(2..)?.trim_start_matches(['-', ' ']);
    let close = match line.get(..2)? {
        "{#" => "#}",
        "{%" if action.starts_with("set") && !line.contains("%}") => "%}",
        "{{" if action.starts_with("/*") && !line.contains("}}") => "}}",
        _ => return None,
    };
    Some(rest[..rest.floor_char_boundary(LONGEST_STATEMENT)].find(close)? + close.len())
}

/// For a key or a dash whose value is on the lines below: its length, and the indentation of what the line's tag puts
/// there. Such lines are `labels: {{ labels | nindent 4 }}` and `- {{- if .Key }}`.
fn lines_after_head(content: &str) -> Option<(usize, Option<usize>)> {
    let tag = placeholders(content).next().filter(|tag| tag.range.end == content.len())?;
    let head = content[..tag.range.start].trim_end();
    let indent = stated_indent(tag.inner).filter(|_| tag.inner.contains("nindent"));
    let is_below =
        if head == "-" { statement(&tag) == Statement::Open } else { head.ends_with(':') && indent.is_some() };
    is_below.then_some((head.len(), indent))
}

/// The 8 of `| nindent 8` and of `| indent(8)`.
fn stated_indent(code: &str) -> Option<usize> {
    let (_, after) = code.rsplit_once("indent")?;
    after.trim_start_matches([' ', '(']).split(|character: char| !character.is_ascii_digit()).next()?.parse().ok()
}

fn opens_block_scalar(content: &str) -> bool {
    let code = content.split(" #").next().unwrap_or_default().trim_end();
    let header = code.trim_end_matches(|character: char| matches!(character, '+' | '-' | '1'..='9'));
    header.strip_suffix(['|', '>']).is_some_and(|before| before.is_empty() || before.ends_with(' '))
}

/// The width of the `- ` before a line's key. With `needs_key`, none unless the line has a key.
fn dashes(content: &str, needs_key: bool) -> usize {
    let is_item = content.starts_with("- ") && (!needs_key || content.contains(": "));
    if is_item { content.len() - content.trim_start_matches(['-', ' ']).len() } else { 0 }
}
