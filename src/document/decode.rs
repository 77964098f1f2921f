//! From the bytes of a file to text, in the encodings that kubectl takes.

use std::borrow::Cow;

use super::{Fault, FaultKind, MAX_FILE_BYTES};
use crate::diagnostic::{Edit, Span};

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

impl Text<'_> {
    /// Makes edits, which must be in order, in the `bytes` that this was decoded from. Whatever could not be decoded
    /// stays as it was.
    pub fn rewrite(&self, bytes: &[u8], edits: &[Edit]) -> Option<Vec<u8>> {
        let mut boundaries = self.boundaries(bytes).peekable();
        let mut locate = |offset: usize| {
            while boundaries.next_if(|&(in_text, _)| in_text < offset).is_some() {}
            boundaries.peek().filter(|&&(in_text, _)| in_text == offset).map(|&(_, in_bytes)| in_bytes)
        };
        let (mut result, mut copied) = (Vec::with_capacity(bytes.len()), 0);
        for Edit { span, text } in edits {
            result.extend_from_slice(bytes.get(copied..locate(span.start())?)?);
            match self.encoding {
                Encoding::Utf8 | Encoding::Utf8WithMark => result.extend_from_slice(text.as_bytes()),
                Encoding::Utf16Le => result.extend(text.encode_utf16().flat_map(u16::to_le_bytes)),
                Encoding::Utf16Be => result.extend(text.encode_utf16().flat_map(u16::to_be_bytes)),
            }
            copied = locate(span.end())?;
        }
        result.extend_from_slice(bytes.get(copied..)?);
        Some(result)
    }

    /// The offset in the text and in the bytes of each character, and of the end.
    fn boundaries(&self, bytes: &[u8]) -> impl Iterator<Item = (usize, usize)> {
        let mut in_bytes = match self.encoding {
            Encoding::Utf8 => 0,
            Encoding::Utf8WithMark => 3,
            Encoding::Utf16Le | Encoding::Utf16Be => 2,
        };
        self.content.char_indices().chain([(self.content.len(), ' ')]).map(move |(in_text, character)| {
            let start = in_bytes;
            in_bytes += match self.encoding {
                Encoding::Utf16Le | Encoding::Utf16Be => 2 * character.len_utf16(),
                _ if character != char::REPLACEMENT_CHARACTER => character.len_utf8(),
                _ => replaced_length(bytes.get(start..).unwrap_or_default()),
            };
            (in_text, start)
        })
    }
}

/// How many bytes the replacement character at the start of `rest` stands for. It may have been written as such.
fn replaced_length(rest: &[u8]) -> usize {
    let chunk = rest.get(..4).unwrap_or(rest).utf8_chunks().next().filter(|chunk| chunk.valid().is_empty());
    chunk.map_or(char::REPLACEMENT_CHARACTER.len_utf8(), |chunk| chunk.invalid().len())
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
