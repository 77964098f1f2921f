//! From the bytes of a file to text, in the encodings that kubectl takes.

use std::borrow::Cow;

use super::{Fault, FaultKind, MAX_FILE_BYTES};
use crate::diagnostic::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Utf8WithMark,
    Utf16Le,
    Utf16Be,
}

/// A file's text, without its byte order mark. Every span and position counts in this.
#[derive(Debug)]
pub struct Text<'b> {
    pub content: Cow<'b, str>,
    pub encoding: Encoding,
}

/// Like kubectl, this replaces bytes that are not valid in the encoding, and does not refuse them.
pub fn decode(bytes: &[u8]) -> Result<Text<'_>, Fault<'static>> {
    if bytes.len() > MAX_FILE_BYTES {
        return Err(Fault::new(FaultKind::FileTooLarge, Span::default()));
    }
    let (encoding, content) = match bytes {
        [0xEF, 0xBB, 0xBF, rest @ ..] => (Encoding::Utf8WithMark, from_utf8(rest)),
        [0xFF, 0xFE, rest @ ..] => (Encoding::Utf16Le, from_utf16(rest, u16::from_le_bytes)),
        [0xFE, 0xFF, rest @ ..] => (Encoding::Utf16Be, from_utf16(rest, u16::from_be_bytes)),
        _ => (Encoding::Utf8, from_utf8(bytes)),
    };
    Ok(Text { content, encoding })
}

fn from_utf8(bytes: &[u8]) -> Cow<'_, str> {
    // The strict check is several times faster than the lossy one.
    std::str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}

fn from_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Cow<'static, str> {
    let (pairs, _) = bytes.as_chunks::<2>();
    let characters = char::decode_utf16(pairs.iter().copied().map(unit));
    Cow::Owned(characters.map(|character| character.unwrap_or(char::REPLACEMENT_CHARACTER)).collect())
}
