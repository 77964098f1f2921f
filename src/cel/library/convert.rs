//! Conversions, and optional values.

use super::{Answer, Library, not_a};
use crate::cel::meter::{Fault, Meter, OVERFLOW, Outcome};
use crate::cel::value::Value::{self, Bool, Bytes, Double, Int, List, Optional, Str, Uint};

pub(super) const LIBRARY: Library = Library {
    signatures: "int/1 uint/1 double/1 string/1 bytes/1 bool/1 type/1 dyn/1 optional.of/1 optional.ofNonZeroValue/1 \
        optional.none/0 optional.unwrap/1 .unwrapOpt/0 .hasValue/0 .value/0 .or/1 .orValue/1",
    call,
};

fn call<'a>(meter: &Meter<'a>, name: &str, operands: &[Value<'a>]) -> Answer<'a> {
    let &[value] = operands else { return Ok((name == "optional.none").then_some(Optional(None))) };
    Ok(Some(match (name, value) {
        ("dyn", _) | ("int", Int(_)) | ("uint", Uint(_)) | ("double", Double(_)) => value,
        ("string", Str(_)) | ("bytes", Bytes(_)) | ("bool", Bool(_)) => value,
        ("type", _) => Value::Type(value.type_name()),

        ("int", Uint(number)) => Int(number.try_into().or(Err(OVERFLOW))?),
        ("int", Double(number)) if number.abs() < i64::MAX as f64 => Int(number as i64),
        ("int", Str(text)) => Int(text.parse().map_err(|_| not_a(meter, "an int", text))?),
        ("uint", Int(number)) => Uint(number.try_into().or(Err(OVERFLOW))?),
        ("uint", Double(number)) if (0.0..u64::MAX as f64).contains(&number) => Uint(number as u64),
        ("uint", Str(text)) if text.starts_with('+') => return Err(not_a(meter, "a uint", text)),
        ("uint", Str(text)) => Uint(text.parse().map_err(|_| not_a(meter, "a uint", text))?),
        ("int" | "uint", Double(_)) => return Err(OVERFLOW),
        ("double", Str(text)) => Double(parse_double(meter, text)?),
        ("double", _) => return Ok(value.number().map(Double)),
        ("bool", Str("1" | "t" | "T" | "true" | "True" | "TRUE")) => Bool(true),
        ("bool", Str("0" | "f" | "F" | "false" | "False" | "FALSE")) => Bool(false),
        ("bool", Str(text)) => return Err(not_a(meter, "a bool", text)),
        ("bytes", Str(text)) => Bytes(text.as_bytes()),
        ("string", Bytes(bytes)) => Str(str::from_utf8(bytes).or(Err(Fault::Error("some bytes are not UTF-8")))?),
        ("string", Bool(_) | Int(_) | Uint(_) | Double(_))
        | ("string", Value::Duration(_) | Value::Timestamp(..) | Value::Ip(_) | Value::Cidr(..)) => {
            meter.string(&value.to_string())?
        }

        ("optional.of", _) => meter.optional(Some(value)),
        ("optional.ofNonZeroValue", _) => meter.optional(Some(value).filter(|&value| !is_zero(value))),
        ("optional.unwrap" | "unwrapOpt", List(items)) => meter.collect(
            &mut items.iter().filter_map(|&item| if let Optional(it) = item { it.copied() } else { Some(item) }),
        )?,
        ("hasValue", Optional(inner)) => Bool(inner.is_some()),
        ("value", Optional(inner)) => *inner.ok_or(Fault::Error("an optional has no value"))?,
        _ => return Ok(None),
    }))
}

fn parse_double<'a>(meter: &Meter<'a>, text: &str) -> Outcome<'a, f64> {
    let is_numeral = text.trim_start_matches(['+', '-', '.']).starts_with(|first: char| first.is_ascii_digit());
    match text.parse::<f64>() {
        Ok(number) if number.is_finite() || !is_numeral => Ok(number),
        Err(_) if is_numeral && text.contains(['_', 'x', 'X']) => Err(Fault::Unknown("how Go reads an unusual number")),
        _ => Err(not_a(meter, "a double", text)),
    }
}

fn is_zero(value: Value<'_>) -> bool {
    matches!(value, Value::Null | Bool(false) | Str("") | Bytes([]) | Value::Duration(0))
        || value.number() == Some(0.0)
        || value.count() == Some(0)
}

/// As Go's `%g`.
pub fn show_double(number: f64) -> String {
    if number.is_infinite() {
        return (if number > 0.0 { "+Inf" } else { "-Inf" }).to_owned();
    }
    let (sign, plain) =
        (if number.is_sign_negative() && !number.is_nan() { "-" } else { "" }, number.abs().to_string());
    let all_digits = plain.replace('.', "");
    let digits = all_digits.trim_start_matches('0');
    let power = plain.find('.').unwrap_or(plain.len()) as i32 - 1 - (all_digits.len() - digits.len()) as i32;
    match digits.trim_end_matches('0').split_at_checked(1) {
        Some((first, rest)) if !(-4..6).contains(&power) => {
            format!("{sign}{first}{}{rest}e{power:+03}", if rest.is_empty() { "" } else { "." })
        }
        _ => format!("{sign}{plain}"),
    }
}
