//! What a string must look like: a CRD's `pattern` and `format`.

use std::net::{IpAddr, Ipv6Addr};
use std::sync::OnceLock;

use crate::cel::GoRegex;
use crate::diagnostic::words::quote;
use crate::document::text::leading_number;

/// regex-lite takes time in proportion to both the expression and the text.
const LONGEST_MATCHED_TEXT: usize = 4096;

pub enum Pattern {
    Known(&'static Known),
    /// Compiled when it is first needed, as most fields of a CRD are never written.
    Regex(Box<str>, OnceLock<Option<GoRegex>>),
}

pub struct Known {
    name: &'static str,
    noun: &'static str,
    accepts: fn(&str) -> bool,
}

/// The meaning of each pattern in our tables.
static PATTERNS: &[Known] = &[
    Known { name: "label", noun: "a DNS label (lower-case letters and digits, with `-` inside)", accepts: is_label },
    Known {
        name: "subdomain",
        noun: "a DNS name (lower-case letters and digits, with `-` or `.` inside)",
        accepts: is_subdomain,
    },
    Known { name: "qualifiedName", noun: "a key such as `name` or `example.com/name`", accepts: is_qualified_name },
    Known { name: "reason", noun: "a word such as `OutOfMemory`", accepts: is_reason },
    Known {
        name: "hasLowerCase",
        noun: "a name in lower case",
        accepts: |text| text.bytes().any(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit()),
    },
    Known { name: "noColon", noun: "a name without `:`", accepts: |text| !text.is_empty() && !text.contains(':') },
    Known {
        name: "serviceName",
        noun: "a DNS label that starts with a letter",
        accepts: |text| is_label(text) && text.starts_with(char::is_alphabetic),
    },
    Known {
        name: "anyCaseLabel",
        noun: "letters and digits, with `-` inside",
        accepts: |text| is_word(text, u8::is_ascii_alphanumeric, b"-"),
    },
    Known {
        name: "stepName",
        noun: "a name of letters, digits and `-`",
        accepts: |text| is_made_of(text, b"-") && !text.starts_with('-'),
    },
    Known {
        name: "parameterName",
        noun: "a name of letters, digits, `-` and `_`",
        accepts: |it| is_made_of(it, b"-_"),
    },
    Known {
        name: "artifactName",
        noun: "a name of letters, digits, `-`, `_` and `.`",
        accepts: |text| is_made_of(text, b"-_.{}"),
    },
    Known {
        name: "identifier",
        noun: "a name of letters, digits and `_` that starts with no digit",
        accepts: |text| is_made_of(text, b"_") && !text.starts_with(char::is_numeric),
    },
    Known { name: "lowerCase", noun: "a name of lower-case letters, digits and `-`", accepts: is_lower_case },
    Known {
        name: "lowerCaseWord",
        noun: "a name in lower case that starts with a letter",
        accepts: |text| is_lower_case(text) && text.starts_with(char::is_alphabetic),
    },
    Known { name: "absolutePath", noun: "a path that starts with `/`", accepts: |text| text.starts_with('/') },
    Known {
        name: "decimal",
        noun: "a number such as `10` or `2.5`",
        accepts: |text| text.splitn(2, '.').all(|part| !part.is_empty() && is_digits(part)),
    },
    Known {
        name: "percent",
        noun: "a percentage from `0%` to `100%`",
        accepts: |text| text.strip_suffix('%').and_then(|it| it.parse::<u8>().ok()).is_some_and(|it| it <= 100),
    },
    Known { name: "schedule", noun: "a schedule of five fields, or a word such as `@daily`", accepts: is_schedule },
];

/// Each accepts at least what the API server does. Formats that are not here are not checked.
static FORMATS: [Known; 6] = [
    Known { name: "date", noun: "a date such as `2026-01-31`", accepts: is_date },
    Known { name: "byte", noun: "base64", accepts: is_base64 },
    Known { name: "uuid", noun: "a UUID", accepts: is_uuid },
    Known { name: "ipv4", noun: "an IPv4 address", accepts: |text| text.contains('.') && is_address(text) },
    Known { name: "ipv6", noun: "an IPv6 address", accepts: |text| text.parse::<Ipv6Addr>().is_ok() },
    Known { name: "cidr", noun: "a network such as `10.0.0.0/16`", accepts: is_network },
];

impl Pattern {
    pub(super) fn named(name: &str) -> Option<Self> {
        PATTERNS.iter().find(|known| known.name == name).map(Self::Known)
    }

    pub(super) fn format(name: &str) -> Option<Self> {
        FORMATS.iter().find(|known| known.name == name).map(Self::Known)
    }

    pub(super) fn regex(source: &str) -> Self {
        Self::Regex(source.into(), OnceLock::new())
    }

    /// True also when we cannot tell.
    pub(super) fn accepts(&self, text: &str) -> bool {
        self.verdict(text) != Some(false)
    }

    /// `None` when we cannot tell. A known pattern may accept more than the server does.
    pub(super) fn verdict(&self, text: &str) -> Option<bool> {
        match self {
            Self::Known(known) => (!(known.accepts)(text)).then_some(false),
            Self::Regex(..) if text.len() > LONGEST_MATCHED_TEXT => None,
            Self::Regex(source, compiled) => {
                Some(compiled.get_or_init(|| GoRegex::new(source).ok()).as_ref()?.for_text(text)?.is_match(text))
            }
        }
    }

    /// "a UUID"
    pub fn noun(&self) -> String {
        match self {
            Self::Known(known) => known.noun.to_owned(),
            Self::Regex(source, _) => format!("a match for {}", quote(source)),
        }
    }
}

fn is_word(text: &str, is_edge: fn(&u8) -> bool, inside: &[u8]) -> bool {
    let bytes = text.as_bytes();
    bytes.first().is_some_and(is_edge)
        && bytes.last().is_some_and(is_edge)
        && bytes.iter().all(|byte| is_edge(byte) || inside.contains(byte))
}

/// Letters, digits and `others`, and at least one.
fn is_made_of(text: &str, others: &[u8]) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || others.contains(&byte))
}

fn is_lower_case(text: &str) -> bool {
    is_made_of(text, b"-") && !text.contains(char::is_uppercase)
}

/// Its outline alone. The operator finds out whether the fields mean anything.
fn is_schedule(text: &str) -> bool {
    match text.strip_prefix('@') {
        Some("yearly" | "annually" | "monthly" | "weekly" | "daily" | "midnight" | "hourly") => true,
        Some(word) => word.strip_prefix("every").is_some_and(|rest| rest.trim_start().starts_with(char::is_numeric)),
        None => {
            let mut fields = text.split_ascii_whitespace();
            text.trim() == text && fields.clone().count() == 5 && fields.all(|field| is_made_of(field, b"*,/?-"))
        }
    }
}

fn is_label(text: &str) -> bool {
    is_word(text, |byte| byte.is_ascii_lowercase() || byte.is_ascii_digit(), b"-")
}

fn is_subdomain(text: &str) -> bool {
    text.split('.').all(is_label)
}

fn is_qualified_name(text: &str) -> bool {
    let (prefix, name) = text.split_once('/').map_or((None, text), |(prefix, name)| (Some(prefix), name));
    prefix.is_none_or(is_subdomain) && is_word(name, u8::is_ascii_alphanumeric, b"-_.")
}

fn is_reason(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic())
        && is_word(text, |byte| byte.is_ascii_alphanumeric() || *byte == b'_', b",:")
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// The pattern that CRDs give a quantity. Unlike the real parser it wants digits, and takes `1e1.5`.
pub(super) fn is_quantity(text: &str) -> bool {
    if let Some((_, "" | "m" | "Mi" | "Gi")) = leading_number(text) {
        return true;
    }
    let is_decimal = |text: &str| {
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
        is_digits(whole) && is_digits(fraction) && whole.len() + fraction.len() > 0
    };
    let (number, suffix) = text.split_at(text.find(|c: char| c.is_ascii_alphabetic()).unwrap_or(text.len()));
    let is_unit = matches!(
        suffix.as_bytes(),
        [] | [b'n' | b'u' | b'm' | b'k']
            | [b'M' | b'G' | b'T' | b'P' | b'E']
            | [b'K' | b'M' | b'G' | b'T' | b'P' | b'E', b'i']
    );
    is_decimal(number) && (is_unit || suffix.strip_prefix(['e', 'E']).is_some_and(is_decimal))
}

/// Numbers of these widths, each ended by `separator` or by the end of the text.
fn numbers<const N: usize>(text: &str, separator: char, widths: [usize; N]) -> Option<[u32; N]> {
    let (mut parts, mut values) = (text.split(separator), [0; N]);
    for (value, width) in values.iter_mut().zip(widths) {
        *value = parts.next().filter(|part| part.len() == width && is_digits(part))?.parse().ok()?;
    }
    parts.next().is_none().then_some(values)
}

fn is_date(text: &str) -> bool {
    let Some([year, month, day]) = numbers(text, '-', [4, 2, 2]) else { return false };
    let days = match month {
        2 => 28 + u32::from(year % 4 == 0 && (year % 100 != 0 || year % 400 == 0)),
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    };
    (1..=12).contains(&month) && (1..=days).contains(&day)
}

/// RFC 3339. A CRD's `date-time` may be in lower case, and a built-in kind's time may not.
#[inline(never)]
pub(super) fn is_time(text: &str, allows_lower_case: bool) -> bool {
    let Some((date, time)) = text.split_once(['T', 't']) else { return false };
    let (clock, zone) = time.split_at(time.find(['Z', 'z', '+', '-']).unwrap_or(time.len()));
    let (whole, fraction) = clock.split_once(['.', ',']).unwrap_or((clock, "0"));
    // Go also reads an hour of one digit.
    let clock = numbers(whole, ':', [2, 2, 2]).or_else(|| numbers(whole, ':', [1, 2, 2]));
    let is_offset = || zone.strip_prefix(['+', '-']).is_some_and(|offset| numbers(offset, ':', [2, 2]).is_some());
    is_date(date)
        && clock.is_some_and(|[hour, minute, second]| hour < 24 && minute < 60 && second < 60)
        && (!fraction.is_empty() && is_digits(fraction))
        && (matches!(zone, "Z" | "z") || is_offset())
        && (allows_lower_case || !text.contains(['t', 'z']))
}

fn is_base64(text: &str) -> bool {
    let is_digit = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/');
    text.len().is_multiple_of(4) && text.trim_end_matches('=').bytes().all(is_digit)
}

fn is_uuid(text: &str) -> bool {
    let mut digits = text.bytes().filter(|&byte| byte != b'-');
    digits.clone().count() == 32 && digits.all(|byte| byte.is_ascii_hexdigit())
}

fn is_address(text: &str) -> bool {
    // The server lets the parts of an IPv4 address have leading zeros.
    let is_octet = |part: &str| part.parse::<u8>().is_ok();
    text.parse::<IpAddr>().is_ok() || (text.split('.').count() == 4 && text.split('.').all(is_octet))
}

fn is_network(text: &str) -> bool {
    let Some((address, length)) = text.split_once('/') else { return false };
    let longest = if address.contains(':') { 128 } else { 32 };
    is_address(address) && length.parse::<u8>().is_ok_and(|length| length <= longest)
}
