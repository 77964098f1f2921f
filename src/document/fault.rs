//! What can be wrong with a text. The `yaml/` rules put these into words.

use super::{Lookup, Node, Path};
use crate::diagnostic::Span;
use crate::diagnostic::words::quote;

#[derive(Clone, Debug)]
pub struct Fault<'a> {
    pub kind: FaultKind<'a>,
    pub span: Span,
    pub path: Path<'a>,
}

#[derive(Clone, Debug)]
pub enum FaultKind<'a> {
    Syntax(Syntax),
    FileTooLarge,
    DocumentTooLarge,
    TooDeep,
    AliasExpansion,
    /// The earlier value, at `lost`, is dropped.
    DuplicateKey {
        key: &'a str,
        lost: Span,
    },
    /// A `<<` replaces a key that was written above it.
    OverwrittenByMerge {
        key: &'a str,
    },
    /// Two objects run together, so the first one is dropped.
    MissingSeparator {
        lost_kind: &'a str,
        lost_name: &'a str,
    },
    /// Text after the document's end, which kubectl does not read.
    TrailingText,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Syntax {
    Tab,
    Indentation,
    /// As in `{name}/path`.
    TextAfterBracket,
    /// A `: ` inside an unquoted value.
    StrayColon,
    MissingColon,
    MissingComma,
    UnclosedBracket,
    UnclosedQuote,
    TextAfterQuote,
    UnknownEscape,
    /// A character that may not begin an unquoted value.
    ReservedCharacter(char),
    /// A `?` or `:` where an unquoted value between brackets may not have one.
    MarkInBrackets(char),
    AnchorName,
    ControlCharacter(char),
    /// An alias whose anchor is not above it in the same document, or that lies inside its anchor.
    UnknownAnchor,
    /// A line that begins with `---` and goes on.
    BadSeparator,
    /// A key that is null, a list or a map.
    BadKey,
    /// A `<<` whose value is not a map or a list of maps.
    BadMerge,
    /// A value that is not what its `!!tag` says.
    BadTag,
    /// Infinity or not-a-number, which JSON cannot carry.
    NotFinite,
    /// What a JSON text should have had at this place.
    JsonExpected(&'static str),
    /// Anything rarer, in the parser's words.
    Other(String),
}

impl<'a> Fault<'a> {
    pub(super) fn new(kind: FaultKind<'a>, span: Span) -> Self {
        Self { kind, span, path: Path::default() }
    }

    pub(super) fn syntax(syntax: Syntax, span: Span) -> Self {
        Self::new(FaultKind::Syntax(syntax), span)
    }
}

/// A value in a cluster or config file that makes no sense. The run cannot go on without it.
#[derive(Clone, Debug)]
pub struct Unreadable {
    pub span: Span,
    pub message: String,
}

impl Unreadable {
    pub fn at(node: Node<'_>, message: impl Into<String>) -> Self {
        Self { span: node.focus(), message: message.into() }
    }

    /// "`spec.replicas` is `two`, not a whole number"
    pub fn expected(node: Node<'_>, wanted: &str) -> Self {
        let path = node.path().to_string();
        let subject = if path.is_empty() { "the document".to_owned() } else { quote(&path) };
        let is_quoted_number = node.str().is_some_and(|text| text.parse::<i64>().is_ok());
        let remark = if is_quoted_number { " in quotes" } else { "" };
        Self::at(node, format!("{subject} is {}{remark}, not {wanted}", node.describe()))
    }
}
