//! Strings. Positions count characters.

use super::printing::format;
use super::{Answer, Library, int};
use crate::cel::meter::{Fault, Meter, Outcome};
use crate::cel::value::Value::{self, Bool, Bytes, Int, List, Str};

pub(super) const LIBRARY: Library = Library {
    signatures: "size/1 .size/0 .contains/1 .startsWith/1 .endsWith/1 .charAt/1 .indexOf/1-2 .lastIndexOf/1-2 \
        .lowerAscii/0 .upperAscii/0 .trim/0 .replace/2-3 .split/1-2 .substring/1-2 .join/0-1 .format/1 strings.quote/1",
    call,
};

const OUT_OF_RANGE: Fault<'static> = Fault::Error("a position lies outside its string");

fn call<'a>(meter: &Meter<'a>, name: &str, operands: &[Value<'a>]) -> Answer<'a> {
    let (text, arguments) = match *operands {
        [Str(text), ref arguments @ ..] => (text, arguments),
        [Bytes(bytes)] if name == "size" => return Ok(Some(int(bytes.len()))),
        [List(items)] if name == "join" => return join(meter, items, "").map(Some),
        [List(items), Str(separator)] if name == "join" => return join(meter, items, separator).map(Some),
        _ => return Ok(None),
    };
    let limit = |count: i64| usize::try_from(count).unwrap_or(usize::MAX);
    Ok(Some(match (name, arguments) {
        ("size", []) => int(text.chars().count()),
        ("contains", [Str(part)]) => Bool(text.contains(part)),
        ("startsWith", [Str(part)]) => Bool(text.starts_with(part)),
        ("endsWith", [Str(part)]) => Bool(text.ends_with(part)),
        ("charAt", &[Int(at)]) => {
            let (_, rest) = split_at(text, at)?;
            Str(split_at(rest, 1).map_or("", |(first, _)| first))
        }
        ("indexOf" | "lastIndexOf", &[Str(part), Int(from)]) if from >= text.chars().count() as i64 => match part {
            "" if split_at(text, from).is_ok() => Int(from),
            "" => return Err(Fault::Unknown("where the release finds an empty string past the end of another")),
            _ => Int(-1),
        },
        ("indexOf", [Str(part)]) => position(text, text.find(part)),
        ("indexOf", &[Str(part), Int(from)]) => {
            let (before, rest) = split_at(text, from)?;
            position(text, rest.find(part).map(|offset| before.len() + offset))
        }
        ("lastIndexOf", [Str(part)]) => position(text, text.rfind(part)),
        ("lastIndexOf", &[Str(part), Int(from)]) => {
            let end = text.floor_char_boundary(split_at(text, from)?.0.len() + part.len());
            position(text, text.split_at(end).0.rfind(part))
        }
        ("lowerAscii", []) => meter.string(&text.to_ascii_lowercase())?,
        ("upperAscii", []) => meter.string(&text.to_ascii_uppercase())?,
        ("trim", []) => Str(text.trim()),
        ("replace", [Str(old), Str(new)]) => replace(meter, text, old, new, usize::MAX)?,
        ("replace", &[Str(old), Str(new), Int(count)]) => replace(meter, text, old, new, limit(count))?,
        ("split", [Str(separator)]) => split(meter, text, separator, usize::MAX)?,
        ("split", &[Str(separator), Int(count)]) => split(meter, text, separator, limit(count))?,
        ("substring", &[Int(start)]) => Str(split_at(text, start)?.1),
        ("substring", &[Int(start), Int(end)]) => Str(split_at(split_at(text, end)?.0, start)?.1),
        ("format", [List(values)]) => format(meter, text, values)?,
        ("strings.quote", []) => meter.string(&quoted(text))?,
        _ => return Ok(None),
    }))
}

fn split_at(text: &str, characters: i64) -> Outcome<'static, (&str, &str)> {
    let mut offsets = text.char_indices().map(|(offset, _)| offset).chain([text.len()]);
    let offset = usize::try_from(characters).ok().and_then(|characters| offsets.nth(characters));
    offset.map(|offset| text.split_at(offset)).ok_or(OUT_OF_RANGE)
}

fn position<'a>(text: &str, offset: Option<usize>) -> Value<'a> {
    offset.map_or(Int(-1), |offset| int(text.split_at(offset).0.chars().count()))
}

fn replace<'a>(meter: &Meter<'a>, text: &str, old: &str, new: &str, most: usize) -> Outcome<'a> {
    meter.charge_bytes(text.matches(old).take(most).count().saturating_mul(new.len() + 1))?;
    meter.string(&text.replacen(old, new, most))
}

fn split<'a>(meter: &Meter<'a>, text: &'a str, separator: &str, most: usize) -> Outcome<'a> {
    if !separator.is_empty() {
        return meter.collect(&mut text.splitn(most, separator).map(Str));
    }
    // Rust finds an empty part before the first character and after the last, and Go does not.
    meter.collect(&mut text.splitn(most.saturating_add(1), "").skip(1).filter(|part| !part.is_empty()).map(Str))
}

fn join<'a>(meter: &Meter<'a>, items: &[Value<'a>], separator: &str) -> Outcome<'a> {
    let mut parts = Vec::new();
    for &item in items {
        let Str(part) = item else { return Err(meter.no_overload("join", &[item])) };
        meter.charge_bytes(part.len() + separator.len())?;
        parts.push(part);
    }
    meter.string(&parts.join(separator))
}

pub(super) fn quoted(text: &str) -> String {
    const ESCAPED: &str = "\x07\x08\x0c\n\r\t\x0b\\\"";
    let mut quoted = String::from('"');
    for c in text.chars() {
        match ESCAPED.chars().zip("abfnrtv\\\"".chars()).find(|&(plain, _)| plain == c) {
            Some((_, letter)) => quoted.extend(['\\', letter]),
            None => quoted.push(c),
        }
    }
    quoted + "\""
}
