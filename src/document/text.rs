//! Comparing and searching short texts, which is most of what a check does.
//!
//! The wasm module is built with little inlining, which leaves the standard library's generic searchers as chains of
//! calls, and its `memcmp` goes byte by byte. These are plain loops.

/// `a == b`
#[inline(always)]
pub fn is_same(a: &str, b: &str) -> bool {
    a.len() == b.len() && has_same_bytes(a.as_bytes(), b.as_bytes())
}

#[inline(always)]
fn has_same_bytes(mut a: &[u8], mut b: &[u8]) -> bool {
    while let ([a0, a1, a2, a3, a_rest @ ..], [b0, b1, b2, b3, b_rest @ ..]) = (a, b) {
        if u32::from_le_bytes([*a0, *a1, *a2, *a3]) != u32::from_le_bytes([*b0, *b1, *b2, *b3]) {
            return false;
        }
        (a, b) = (a_rest, b_rest);
    }
    while let ([a0, a_rest @ ..], [b0, b_rest @ ..]) = (a, b) {
        if *a0 != *b0 {
            return false;
        }
        (a, b) = (a_rest, b_rest);
    }
    true
}

/// `text.split_once(separator)`, for an ASCII separator.
pub fn cut(text: &str, separator: u8) -> Option<(&str, &str)> {
    let (bytes, mut at) = (text.as_bytes(), 0);
    while at < bytes.len() {
        if bytes[at] == separator {
            return Some((text.get(..at)?, text.get(at + 1..)?));
        }
        at += 1;
    }
    None
}

/// `text.rsplit_once(separator)`, for an ASCII separator.
pub fn cut_last(text: &str, separator: u8) -> Option<(&str, &str)> {
    let mut before = text.as_bytes();
    while let [rest @ .., last] = before {
        if *last == separator {
            return Some((text.get(..rest.len())?, text.get(before.len()..)?));
        }
        before = rest;
    }
    None
}

/// The words of a text that has spaces between them.
pub fn words(text: &str) -> Runs<'_> {
    static IN_WORD: ByteSet = ByteSet::of(b" ").inverse();
    IN_WORD.runs(text)
}

/// Whether `word` is one of the words of `list`.
pub fn is_among(word: &str, list: &str) -> bool {
    words(list).any(|known| is_same(known, word))
}

/// The number that one to nine digits at the start of `text` make, and what follows them.
pub fn leading_number(text: &str) -> Option<(u32, &str)> {
    let (bytes, mut value, mut at) = (text.as_bytes(), 0, 0);
    while at < bytes.len() && at < 9 && bytes[at].is_ascii_digit() {
        (value, at) = (value * 10 + u32::from(bytes[at] - b'0'), at + 1);
    }
    if at == 0 { None } else { Some((value, text.get(at..)?)) }
}

/// A set of bytes, as a table.
pub struct ByteSet([bool; 256]);

impl ByteSet {
    pub const DIGITS: Self = Self::of(b"0123456789");
    pub const LOWER_CASE_AND_DIGITS: Self = Self::DIGITS.and_range(b'a', b'z');
    pub const ALPHANUMERIC: Self = Self::LOWER_CASE_AND_DIGITS.and_range(b'A', b'Z');

    pub const fn of(members: &[u8]) -> Self {
        Self([false; 256]).and(members)
    }

    pub const fn and(mut self, mut members: &[u8]) -> Self {
        while let [first, rest @ ..] = members {
            self.0[*first as usize] = true;
            members = rest;
        }
        self
    }

    pub const fn and_range(mut self, mut first: u8, last: u8) -> Self {
        while first < last {
            self.0[first as usize] = true;
            first += 1;
        }
        self.and(&[last])
    }

    pub const fn inverse(mut self) -> Self {
        let mut byte = 0;
        while byte < self.0.len() {
            self.0[byte] = !self.0[byte];
            byte += 1;
        }
        self
    }

    #[inline(always)]
    pub fn has(&self, byte: u8) -> bool {
        self.0[byte as usize]
    }

    /// The offset of the first byte from `at` on that is not in the set, or of the end.
    #[inline(always)]
    pub fn skip(&self, bytes: &[u8], mut at: usize) -> usize {
        while at < bytes.len() && self.has(bytes[at]) {
            at += 1;
        }
        at
    }

    pub fn has_all(&self, text: &str) -> bool {
        self.skip(text.as_bytes(), 0) == text.len()
    }

    /// The stretches of `text` that consist of the set's bytes. It must have all bytes beyond ASCII, or none.
    pub fn runs<'t>(&'static self, text: &'t str) -> Runs<'t> {
        Runs { set: self, text, at: 0 }
    }
}

#[derive(Clone)]
pub struct Runs<'t> {
    set: &'static ByteSet,
    text: &'t str,
    at: usize,
}

impl<'t> Iterator for Runs<'t> {
    type Item = &'t str;

    fn next(&mut self) -> Option<&'t str> {
        while self.at < self.text.len() {
            let (start, end) = (self.at, self.set.skip(self.text.as_bytes(), self.at));
            self.at = end + 1;
            if start < end {
                return self.text.get(start..end);
            }
        }
        None
    }
}
