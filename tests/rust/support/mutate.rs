//! Small random typos in a text, of the sort that an editor, a template or a paste leaves behind.

use fastrand::Rng;

const PIECES: &[&str] = &[
    " ", "  ", "\t", "\n", "\n\n", "\r\n", ":", ": ", "- ", "-", "? ", "#", " #", ",", ", ", "[", "]", "{", "}", "'",
    "\"", "\\", "\\n", "&a ", "*a", "<<: ", "!", "!!str ", "|", ">", "|-", ">+", "%", "@", "`", "~", "null", "0", "1",
    "9", ".", "e", "_", "0x", "+", "on", "é", "\u{a0}", "“", "😀", "{{ x }}", "$X", "=", "/", "*", "&", "?",
];

pub fn add_typo(text: &str, rng: &mut Rng) -> String {
    let mut text = text.to_owned();
    let at = text.floor_char_boundary(rng.usize(..=text.len()));
    let line_start = text[..at].rfind('\n').map_or(0, |newline| newline + 1);
    let line_end = text[at..].find('\n').map_or(text.len(), |newline| at + newline + 1);
    let end = text.ceil_char_boundary(at + rng.usize(1..4));
    let piece = PIECES[rng.usize(..PIECES.len())];
    match rng.u8(..8) {
        0..=2 => text.insert_str(at, piece),
        3 => text.replace_range(at..end, piece),
        4 => text.replace_range(at..end, ""),
        5 => text.insert_str(line_start, piece),
        6 => text.replace_range(line_start..line_end, ""),
        _ => text.insert_str(line_end, &text.clone()[line_start..line_end]),
    }
    text
}

/// A number from the environment, so that a long run needs no edit.
pub fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap_or_else(|_| panic!("{name} is not a number")))
}
