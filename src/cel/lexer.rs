//! Text to tokens.

use std::ops::Range;

use super::CompileError;
use super::syntax::Literal;
use crate::diagnostic::words::quote;

/// Longest first.
const SYMBOLS: [&str; 24] = [
    "==", "!=", "<=", ">=", "&&", "||", "<", ">", "+", "-", "*", "/", "%", "!", "?", ":", ".", ",", "(", ")", "[", "]",
    "{", "}",
];

#[derive(Clone, Debug)]
pub(super) enum Token {
    /// A symbol or a word, which its text tells.
    Plain,
    /// Its sign decides whether it is in range.
    Magnitude(u64),
    Literal(Literal),
    End,
}

pub(super) struct Lexer<'s> {
    source: &'s str,
    offset: usize,
}

pub(super) fn is_word_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

impl<'s> Lexer<'s> {
    pub fn new(source: &'s str) -> Self {
        Self { source, offset: 0 }
    }

    pub fn next(&mut self) -> Result<(Token, Range<usize>), CompileError> {
        self.skip_while(|c| c.is_ascii_whitespace());
        while self.rest().starts_with("//") {
            self.skip_while(|c| c != '\n');
            self.skip_while(|c| c.is_ascii_whitespace());
        }
        let start = self.offset;
        let token = self.token().map_err(|message| CompileError::invalid(start, message))?;
        Ok((token, start..self.offset))
    }

    fn rest(&self) -> &'s str {
        self.source.get(self.offset..).unwrap_or_default()
    }

    fn skip_while(&mut self, test: fn(char) -> bool) -> &'s str {
        let rest = self.rest();
        let (skipped, _) = rest.split_at(rest.find(|c| !test(c)).unwrap_or(rest.len()));
        self.offset += skipped.len();
        skipped
    }

    fn eat(&mut self, text: &str) -> bool {
        let is_there = self.rest().starts_with(text);
        self.offset += if is_there { text.len() } else { 0 };
        is_there
    }

    fn is_before_digit(&self, prefix: &str) -> bool {
        self.rest().strip_prefix(prefix).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    }

    fn token(&mut self) -> Result<Token, String> {
        let Some(first) = self.rest().chars().next() else { return Ok(Token::End) };
        if self.is_before_digit("") || self.is_before_digit(".") {
            return self.number().ok_or_else(|| "this is not a number that CEL can hold".to_owned());
        }
        let word = self.skip_while(is_word_character).to_ascii_lowercase();
        if matches!(&*word, "" | "r" | "b" | "br" | "rb")
            && let Some(closer) = ["'''", "\"\"\"", "'", "\""].into_iter().find(|closer| self.eat(closer))
        {
            return self.string(closer, word.contains('r'), word.contains('b')).map(Token::Literal);
        }
        if !word.is_empty() || SYMBOLS.iter().any(|symbol| self.eat(symbol)) {
            return Ok(Token::Plain);
        }
        Err(match first {
            '=' | '&' | '|' => format!("`{first}` is not an operator; did you mean `{first}{first}`?"),
            _ => format!("{} has no meaning here", quote(&first.to_string())),
        })
    }

    fn number(&mut self) -> Option<Token> {
        let start = self.offset;
        let magnitude = if self.eat("0x") || self.eat("0X") {
            u64::from_str_radix(self.skip_while(|c| c.is_ascii_hexdigit()), 16)
        } else {
            let whole = self.skip_while(|c| c.is_ascii_digit());
            for mark in [".", "e", "e+", "e-", "E", "E+", "E-"] {
                if self.is_before_digit(mark) {
                    self.eat(mark);
                    self.skip_while(|c| c.is_ascii_digit());
                }
            }
            if self.offset > start + whole.len() {
                let double = self.source.get(start..self.offset)?.parse().ok().filter(|it: &f64| it.is_finite())?;
                return Some(Token::Literal(Literal::Double(double)));
            }
            whole.parse()
        };
        let is_unsigned = self.eat("u") || self.eat("U");
        magnitude.ok().map(|it| if is_unsigned { Token::Literal(Literal::Uint(it)) } else { Token::Magnitude(it) })
    }

    fn string(&mut self, closer: &str, is_raw: bool, is_bytes: bool) -> Result<Literal, String> {
        let mut content = Vec::new();
        while !self.eat(closer) {
            let next = self.character().filter(|c| closer.len() > 1 || !matches!(c, '\n' | '\r'));
            let mut next = next.ok_or("this string is never closed")?;
            if next == '\\' && !is_raw {
                next =
                    self.escape(is_bytes).ok_or("this string has an unknown escape; write `\\\\` for a backslash")?;
                if is_bytes {
                    content.push(next as u8);
                    continue;
                }
            }
            content.extend(next.encode_utf8(&mut [0; 4]).bytes());
        }
        Ok(if is_bytes {
            Literal::Bytes(content.into())
        } else {
            Literal::String(String::from_utf8_lossy(&content).into())
        })
    }

    fn character(&mut self) -> Option<char> {
        self.rest().chars().next().inspect(|c| self.offset += c.len_utf8())
    }

    fn escape(&mut self, is_bytes: bool) -> Option<char> {
        let (lead, digits, radix) = match self.character()? {
            'a' => return Some('\x07'),
            'b' => return Some('\x08'),
            'f' => return Some('\x0c'),
            'n' => return Some('\n'),
            'r' => return Some('\r'),
            't' => return Some('\t'),
            'v' => return Some('\x0b'),
            itself @ ('\\' | '\'' | '"' | '`' | '?') => return Some(itself),
            'x' | 'X' => (0, 2, 16),
            'u' if !is_bytes => (0, 4, 16),
            'U' if !is_bytes => (0, 8, 16),
            first => (first.to_digit(4)?, 2, 8),
        };
        char::from_u32((0..digits).try_fold(lead, |code, _| Some(code * radix + self.character()?.to_digit(radix)?))?)
    }
}
