//! Released names of `text` that willrun no longer uses. The standard library does the same.

use super::text::{ByteSet, Runs};

pub fn is_same(a: &str, b: &str) -> bool {
    a == b
}

pub fn cut(text: &str, separator: u8) -> Option<(&str, &str)> {
    text.split_once(char::from(separator))
}

pub fn cut_last(text: &str, separator: u8) -> Option<(&str, &str)> {
    text.rsplit_once(char::from(separator))
}

pub fn words(text: &str) -> Runs<'_> {
    static IN_WORD: ByteSet = ByteSet::of(b" ").inverse();
    IN_WORD.runs(text)
}

pub fn is_among(word: &str, list: &str) -> bool {
    words(list).any(|known| known == word)
}
