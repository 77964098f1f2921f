//! The shapes that Kubernetes demands of names, and why a name lacks one.

use std::fmt;

use crate::document::text::ByteSet;

static IN_LABEL: ByteSet = ByteSet::LOWER_CASE_AND_DIGITS.and(b"-");
static IN_SUBDOMAIN: ByteSet = ByteSet::LOWER_CASE_AND_DIGITS.and(b"-.");
static IN_LABEL_WORD: ByteSet = ByteSet::ALPHANUMERIC.and(b"-._");

/// Prints as a clause that follows the name: "has 70 characters, and 63 is the most".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameFault {
    Empty,
    TooLong {
        length: usize,
        limit: usize,
    },
    Character(char),
    Start(char),
    End(char),
    /// A dot beside another dot or a hyphen.
    AroundDot,
}

impl fmt::Display for NameFault {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Empty => write!(out, "is empty"),
            Self::TooLong { length, limit } => write!(out, "has {length} characters, and {limit} is the most"),
            Self::Character(' ') => write!(out, "has a space"),
            Self::Character(capital) if capital.is_ascii_uppercase() => write!(out, "has the capital `{capital}`"),
            Self::Character(other) => write!(out, "has `{other}`"),
            Self::Start(first) => write!(out, "starts with `{first}`"),
            Self::End(last) => write!(out, "ends with `{last}`"),
            Self::AroundDot => write!(out, "has a dot that is not between letters or digits"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// RFC 1123 label: containers, volumes, namespaces.
    DnsLabel,
    /// RFC 1035 label: Services, and whatever is named after one.
    Dns1035Label,
    /// RFC 1123 subdomain: most objects.
    DnsSubdomain,
    /// A label's value, or its key after the prefix.
    LabelWord,
}

impl Shape {
    pub fn longest(self) -> usize {
        if self == Self::DnsSubdomain { 253 } else { 63 }
    }

    /// What the shape allows, as a sentence for a finding's help.
    pub fn help(self) -> &'static str {
        match self {
            Self::DnsLabel => "Use up to 63 lower-case letters, digits and `-`, with a letter or digit at both ends",
            Self::Dns1035Label => {
                "Use up to 63 lower-case letters, digits and `-`, with a letter first and a letter or digit last"
            }
            Self::DnsSubdomain => {
                "Use up to 253 lower-case letters, digits, `-` and `.`, with a letter or digit at both ends"
            }
            Self::LabelWord => "Use up to 63 letters, digits, `-`, `_` and `.`, with a letter or digit at both ends",
        }
    }

    pub fn check(self, name: &str) -> Result<(), NameFault> {
        let allowed = match self {
            Self::DnsLabel | Self::Dns1035Label => &IN_LABEL,
            Self::DnsSubdomain => &IN_SUBDOMAIN,
            Self::LabelWord => &IN_LABEL_WORD,
        };
        let end = allowed.skip(name.as_bytes(), 0);
        if end < name.len() {
            return Err(NameFault::Character(name[end..].chars().next().unwrap_or_default()));
        }
        let (first, last) = match *name.as_bytes() {
            [] => return Err(NameFault::Empty),
            [only] => (char::from(only), char::from(only)),
            [first, .., last] => (char::from(first), char::from(last)),
        };
        if !first.is_ascii_alphanumeric() || (self == Self::Dns1035Label && first.is_ascii_digit()) {
            Err(NameFault::Start(first))
        } else if !last.is_ascii_alphanumeric() {
            Err(NameFault::End(last))
        } else if self == Self::DnsSubdomain && breaks_at_dot(name.as_bytes()) {
            Err(NameFault::AroundDot)
        } else if name.len() > self.longest() {
            Err(NameFault::TooLong { length: name.len(), limit: self.longest() })
        } else {
            Ok(())
        }
    }
}

fn breaks_at_dot(mut name: &[u8]) -> bool {
    while let [_, rest @ ..] = name {
        if matches!(name, [b'.', b'.' | b'-', ..] | [b'-', b'.', ..]) {
            return true;
        }
        name = rest;
    }
    false
}

/// How many digits the last index of `count` things has, as in `worker-9`.
pub fn index_digits(count: u64) -> usize {
    count.saturating_sub(1).checked_ilog10().map_or(1, |power| power as usize + 1)
}
