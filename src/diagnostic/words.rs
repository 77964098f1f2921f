//! The small pieces that messages are made of.

use std::borrow::Cow;
use std::fmt::{Display, Write};

const LONGEST_QUOTE: usize = 100;
const LONGEST_LIST: usize = 12;

/// A user's text in backticks, cut short if it is long.
pub fn quote(text: &str) -> String {
    match text.char_indices().nth(LONGEST_QUOTE) {
        _ if text.is_empty() => "\"\"".to_owned(),
        Some((cut, _)) => format!("`{}…`", &text[..cut]),
        None => format!("`{text}`"),
    }
}

/// Spells out the characters that are invisible, or that a terminal or a log would act on.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_hidden = |c: char| {
        c.is_control()
            || matches!(c, '\u{a0}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202f}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
    };
    if !text.contains(is_hidden) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len() + 8);
    for c in text.chars() {
        if is_hidden(c) { shown.extend(c.escape_default()) } else { shown.push(c) }
    }
    Cow::Owned(shown)
}

/// "a, b and c"
pub fn and_list<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    join(&mut items.into_iter().map(|item| item.to_string()), "and")
}

/// "a, b or c"
pub fn or_list<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    join(&mut items.into_iter().map(|item| item.to_string()), "or")
}

fn join(items: &mut dyn Iterator<Item = String>, conjunction: &str) -> String {
    let mut shown: Vec<String> = items.take(LONGEST_LIST).collect();
    if let left_out @ 1.. = items.count() {
        shown.push(format!("{left_out} more"));
    }
    let last = shown.pop().unwrap_or_default();
    let mut list = shown.join(", ");
    if !list.is_empty() {
        let _ = write!(list, " {conjunction} ");
    }
    list + &last
}

/// "1 node", "2 nodes"
pub fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The candidate that `word` is most likely a typo for, if any is near enough.
pub fn closest<'c>(word: &str, candidates: impl IntoIterator<Item = &'c str>) -> Option<&'c str> {
    closest_of(word, &mut candidates.into_iter())
}

fn closest_of<'c>(word: &str, candidates: &mut dyn Iterator<Item = &'c str>) -> Option<&'c str> {
    let bare = |text: &str| text.replace(['_', '-'], "").to_ascii_lowercase();
    let word = bare(word);
    let tolerance = (word.len() / 4).clamp(1, 3);
    candidates
        .filter(|candidate| candidate.len() + tolerance >= word.len() && candidate.len() <= word.len() + tolerance + 4)
        .map(|candidate| (strsim::osa_distance(&word, &bare(candidate)), candidate))
        .filter(|&(distance, _)| distance <= tolerance)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}
