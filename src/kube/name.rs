//! The shapes that Kubernetes demands of names, and why a name lacks one.

use std::fmt;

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
        let allows = |c: char| match c {
            'a'..='z' | '0'..='9' | '-' => true,
            '.' => matches!(self, Self::DnsSubdomain | Self::LabelWord),
            'A'..='Z' | '_' => self == Self::LabelWord,
            _ => false,
        };
        if let Some(character) = name.chars().find(|&c| !allows(c)) {
            return Err(NameFault::Character(character));
        }
        let (Some(first), Some(last)) = (name.chars().next(), name.chars().next_back()) else {
            return Err(NameFault::Empty);
        };
        let breaks_at_dot = |pair: &[u8]| matches!(pair, b".." | b".-" | b"-.");
        if !first.is_ascii_alphanumeric() || (self == Self::Dns1035Label && first.is_ascii_digit()) {
            Err(NameFault::Start(first))
        } else if !last.is_ascii_alphanumeric() {
            Err(NameFault::End(last))
        } else if self == Self::DnsSubdomain && name.as_bytes().windows(2).any(breaks_at_dot) {
            Err(NameFault::AroundDot)
        } else if name.len() > self.longest() {
            Err(NameFault::TooLong { length: name.len(), limit: self.longest() })
        } else {
            Ok(())
        }
    }
}

/// How many digits the last index of `count` things has, as in `worker-9`.
pub fn index_digits(count: u64) -> usize {
    count.saturating_sub(1).checked_ilog10().map_or(1, |power| power as usize + 1)
}
