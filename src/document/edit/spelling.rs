//! How a new value is written, so that it reads back as itself.

use std::fmt::Write;

use super::Refusal;
use crate::document::node::Content;
use crate::document::scalar;

/// YAML allows 1,024 characters from a key's start to its colon.
const LONGEST_KEY: usize = 1000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value<'v> {
    Bool(bool),
    Int(i64),
    String(&'v str),
    List(Vec<Value<'v>>),
    Map(Vec<(&'v str, Value<'v>)>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Style {
    Block,
    Flow,
    Json,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Quotes {
    None,
    Single,
    Double,
}

impl Quotes {
    pub fn of(source: &str) -> Self {
        match source.as_bytes().first() {
            Some(b'\'') => Self::Single,
            Some(b'"') => Self::Double,
            _ => Self::None,
        }
    }
}

impl Value<'_> {
    /// In block style, it has children on lines of their own.
    pub(super) fn takes_lines(&self) -> bool {
        !self.children().is_empty()
    }

    fn children(&self) -> Vec<(Option<&str>, &Value<'_>)> {
        match self {
            Self::List(items) => items.iter().map(|item| (None, item)).collect(),
            Self::Map(entries) => entries.iter().map(|(key, value)| (Some(*key), value)).collect(),
            _ => Vec::new(),
        }
    }
}

pub(super) fn check_key(key: &str) -> Result<(), Refusal> {
    if double_quoted(key).len() <= LONGEST_KEY { Ok(()) } else { Err(Refusal::KeyTooLong) }
}

/// On one line. A string has the `quotes` asked for, or stronger ones if it needs them.
pub(super) fn inline(value: &Value<'_>, style: Style, quotes: Quotes) -> String {
    let inner = if style == Style::Json { Style::Json } else { Style::Flow };
    let children = value.children().into_iter().map(|(key, child)| flow_child(key, child, inner));
    let children = children.collect::<Vec<_>>().join(", ");
    match value {
        Value::Bool(value) => value.to_string(),
        Value::Int(value) => value.to_string(),
        Value::String(text) => string(text, style, quotes),
        Value::List(_) => format!("[{children}]"),
        Value::Map(_) => format!("{{{children}}}"),
    }
}

/// An entry if it has a key, and else an item.
pub(super) fn flow_child(key: Option<&str>, value: &Value<'_>, style: Style) -> String {
    let value = inline(value, style, Quotes::None);
    match key {
        Some(key) => format!("{}: {value}", string(key, style, Quotes::None)),
        None => value,
    }
}

pub(super) fn string(text: &str, style: Style, quotes: Quotes) -> String {
    match quotes {
        _ if style == Style::Json || text.contains(needs_escape) => double_quoted(text),
        Quotes::None if can_be_plain(text, style) => text.to_owned(),
        Quotes::Single => format!("'{}'", text.replace('\'', "''")),
        _ => double_quoted(text),
    }
}

fn can_be_plain(text: &str, style: Style) -> bool {
    let opens_with_indicator = text.starts_with(|first| "?:,[]{}#&*!|>'\"%@` ".contains(first))
        || ["- ", "---", "..."].iter().any(|opening| text.starts_with(opening))
        || matches!(text, "-" | "<<" | "=");
    // kubectl leaves these as strings, but other readers of YAML 1.1 take them for a time or a date.
    let resembles_time =
        text.contains([':', '-']) && text.bytes().all(|byte| byte.is_ascii_digit() || b":-+._TZ".contains(&byte));
    let ends_early = text.contains(": ")
        || text.contains(" #")
        || text.ends_with([':', ' '])
        || (style == Style::Flow && (text.contains([',', '[', ']', '{', '}', '?']) || text.ends_with(" -")));
    matches!(scalar::resolve(text), Content::String(_)) && !(opens_with_indicator || resembles_time || ends_early)
}

fn needs_escape(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// With only those escapes that YAML and JSON share.
fn double_quoted(text: &str) -> String {
    let mut quoted = String::from('"');
    for character in text.chars() {
        match character {
            '"' | '\\' | '\n' | '\r' | '\t' => quoted.extend(character.escape_default()),
            _ if needs_escape(character) => _ = write!(quoted, "\\u{:04x}", u32::from(character)),
            _ => quoted.push(character),
        }
    }
    quoted + "\""
}

/// Writes collections in block style. Each line comes with the break before it.
#[derive(Clone, Copy)]
pub(super) struct BlockLayout {
    pub newline: &'static str,
    pub step: usize,
}

impl BlockLayout {
    pub fn lines(self, collection: &Value<'_>, column: usize) -> String {
        collection.children().into_iter().map(|(key, child)| self.child_lines(key, child, column)).collect()
    }

    pub fn child_lines(self, key: Option<&str>, value: &Value<'_>, column: usize) -> String {
        let lead = key.map_or("-".to_owned(), |key| string(key, Style::Block, Quotes::None) + ":");
        let rest = match key {
            _ if !value.takes_lines() => format!(" {}", inline(value, Style::Block, Quotes::None)),
            Some(_) => self.lines(value, column + self.step),
            None => format!(" {}", self.lines(value, column + "- ".len()).trim_ascii_start()),
        };
        format!("{}{}{lead}{rest}", self.newline, " ".repeat(column))
    }
}
