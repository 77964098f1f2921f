//! Feeds one YAML document to the builder. This is the only file that knows the YAML library.

use std::borrow::Cow;

use granit_parser::{ErrorKind, Event, Parser, ScalarStyle, ScanError, Tag};

use super::builder::{Builder, Collection, Fatal};
use super::node::Content;
use super::{Fault, FaultKind, MAX_DEPTH, Syntax, scalar};
use crate::diagnostic::Span;

/// Reads the part of `text` that `document` spans.
pub(super) fn parse<'a>(text: &'a str, document: Span, builder: &mut Builder<'a>) -> Result<(), Fatal<'a>> {
    let source = document.of(text);
    let in_text = |start: usize, end: usize| Span::new(document.start() + start, document.start() + end);
    if let Some((at, character)) = first_forbidden_character(source) {
        return Err(builder.syntax(Syntax::ControlCharacter(character), in_text(at, at + character.len_utf8())));
    }
    // kubectl's parser descends from libyaml.
    let options = granit_parser::options! {
        bom_inside_document_as_content: true,
        block_scalar_indent_at_least_one: true,
        flow_nesting_limit: MAX_DEPTH + 1,
        block_nesting_limit: MAX_DEPTH + 1,
    };
    for step in Parser::new_from_str_with_options(source, options) {
        let span = match &step {
            Ok((_, span)) => span.byte_range().map_or(in_text(0, 0), |bytes| in_text(bytes.start, bytes.end)),
            Err(error) => word_at(text, in_text(error_offset(error, source), source.len())),
        };
        match step {
            Ok((Event::DocumentStart { .. } | Event::DocumentEnd { .. } | Event::StreamEnd { .. }, _)) => {}
            _ if builder.is_complete() => {
                builder.warnings.push(Fault::new(FaultKind::TrailingText, word_at(text, span.through(document))));
                break;
            }
            Ok((event, _)) => feed(event, span, text, builder)?,
            Err(error) if *error.kind() == ErrorKind::RecursionLimitExceeded => {
                return Err(Box::new(Fault::new(FaultKind::TooDeep, span)));
            }
            Err(error) => return Err(builder.syntax(classify(&error), span)),
        }
    }
    Ok(())
}

fn feed<'a>(event: Event<'a>, span: Span, text: &str, builder: &mut Builder<'a>) -> Result<(), Fatal<'a>> {
    let anchor = |id: usize| (id != 0).then_some(id);
    match event {
        Event::Scalar { value, style, anchor_id, tag, .. } => {
            let value = match value {
                _ if span.is_empty() && matches!(style, ScalarStyle::Plain { .. }) => "",
                Cow::Borrowed(value) => value,
                Cow::Owned(value) => builder.keep(&value),
            };
            let is_plain = matches!(style, ScalarStyle::Plain { .. }) && tag.is_none();
            let content = match tag {
                Some(tag) => tagged(value, &tag).ok_or_else(|| builder.syntax(Syntax::BadTag, span))?,
                None if is_plain => scalar::resolve(value),
                None => Content::String(value),
            };
            if matches!(content, Content::Number(number) if number.ends_with(['f', 'F', 'n', 'N']) && number.contains('.'))
            {
                return Err(builder.syntax(Syntax::NotFinite, span));
            }
            builder.scalar(content, span, is_plain, anchor(anchor_id))
        }
        Event::Alias { anchor_id, .. } => builder.alias(anchor_id, span),
        Event::SequenceStart { anchor_id, .. } => builder.open(Collection::List, span, anchor(anchor_id)),
        Event::MappingStart { anchor_id, .. } => builder.open(Collection::Map, span, anchor(anchor_id)),
        Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
            let is_bracket = span.of(text).starts_with([']', '}']);
            builder.close(is_bracket.then(|| Span::new(span.start(), span.start() + 1)))
        }
        _ => Ok(()),
    }
}

/// A tag that kubectl does not know leaves a string.
fn tagged<'a>(value: &'a str, tag: &Tag) -> Option<Content<'a>> {
    match (tag.core_suffix(), scalar::resolve(value)) {
        (Some("null"), content @ Content::Null)
        | (Some("bool"), content @ Content::Bool(_))
        | (Some("int" | "float"), content @ Content::Number(_)) => Some(content),
        (Some("null" | "bool" | "int" | "float"), _) => None,
        _ => Some(Content::String(value)),
    }
}

fn first_forbidden_character(source: &str) -> Option<(usize, char)> {
    // No early exit, so that it runs on whole vectors.
    let is_unusual = |byte: u8| !matches!(byte, b' '..=b'~' | b'\n' | b'\r' | b'\t');
    if !source.bytes().fold(false, |found, byte| found | is_unusual(byte)) {
        return None;
    }
    source.char_indices().find(|&(_, character)| match character {
        '\t' | '\n' | '\r' | '\u{85}' => false,
        '\u{fffe}' | '\u{ffff}' => true,
        _ => character.is_control(),
    })
}

/// An error at the very end belongs to the last thing written.
fn error_offset(error: &ScanError, source: &str) -> usize {
    let marker = error.marker();
    let offset = marker.byte_offset().or_else(|| Some(source.char_indices().nth(marker.index())?.0));
    let last = source.trim_end().char_indices().next_back().map_or(0, |(at, _)| at);
    source.floor_char_boundary(offset.unwrap_or(last).min(last))
}

/// The first word of `rest`, or its first character if that is a blank.
fn word_at(text: &str, rest: Span) -> Span {
    let later_blank = rest.of(text).char_indices().skip(1).find(|(_, character)| character.is_ascii_whitespace());
    later_blank.map_or(rest, |(length, _)| Span::new(rest.start(), rest.start() + length))
}

fn classify(error: &ScanError) -> Syntax {
    use ErrorKind as Kind;
    match error.kind() {
        Kind::TabNotAllowed
        | Kind::TabInBlockIndentation
        | Kind::TabAtBlockScalarStart
        | Kind::TabInIndentation
        | Kind::TabInPlainScalar => Syntax::Tab,
        Kind::InvalidIndentation
        | Kind::ExpectedBlockMappingKey
        | Kind::ExpectedBlockSequenceEntry
        | Kind::BlockSequenceEntryNotAllowed
        | Kind::InvalidBlockScalarIndent => Syntax::Indentation,
        Kind::MappingValueNotAllowed => Syntax::StrayColon,
        Kind::SimpleKeyExpected | Kind::InvalidSimpleKey => Syntax::MissingColon,
        Kind::ExpectedFlowMappingSeparator | Kind::ExpectedFlowSequenceSeparator => Syntax::MissingComma,
        Kind::UnclosedFlowCollection { .. }
        | Kind::MismatchedFlowCollectionEnd { .. }
        | Kind::UnexpectedEofFlowSequence
        | Kind::UnexpectedEofFlowMapping => Syntax::UnclosedBracket,
        Kind::UnclosedQuotedScalar | Kind::DocumentIndicatorInQuotedScalar => Syntax::UnclosedQuote,
        Kind::InvalidTrailingSingleQuotedScalar | Kind::InvalidTrailingDoubleQuotedScalar => Syntax::TextAfterQuote,
        Kind::UnknownQuotedScalarEscape | Kind::InvalidQuotedScalarHexEscape => Syntax::UnknownEscape,
        Kind::UnknownAnchor => Syntax::UnknownAnchor,
        Kind::MissingAnchorOrAliasName => Syntax::ReservedCharacter('*'),
        Kind::UnexpectedCharacter { character, .. } => Syntax::ReservedCharacter(*character),
        _ => Syntax::Other(error.info()),
    }
}
