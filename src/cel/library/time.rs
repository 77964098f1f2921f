//! Durations and timestamps. There is no clock.

use super::{Answer, Library, not_a};
use crate::cel::meter::{Fault, Meter, OVERFLOW, Outcome};
use crate::cel::value::Value::{self, Duration, Int, Str, Timestamp};

pub(super) const LIBRARY: Library = Library {
    signatures: "duration/1 timestamp/1 .getFullYear/0-1 .getMonth/0-1 .getDate/0-1 .getDayOfMonth/0-1 .getDayOfWeek/0-1 \
        .getDayOfYear/0-1 .getHours/0-1 .getMinutes/0-1 .getSeconds/0-1 .getMilliseconds/0-1",
    call,
};

const MILLISECOND: i64 = 1_000_000;
const SECOND: i64 = 1_000 * MILLISECOND;
const SECONDS_A_DAY: i64 = 86_400;
const UNITS: [(&str, i64); 8] = [
    ("ns", 1),
    ("us", 1_000),
    ("µs", 1_000),
    ("μs", 1_000),
    ("ms", MILLISECOND),
    ("s", SECOND),
    ("m", 60 * SECOND),
    ("h", 3_600 * SECOND),
];

fn call<'a>(meter: &Meter<'a>, name: &str, operands: &[Value<'a>]) -> Answer<'a> {
    Ok(Some(match (name, operands) {
        ("duration", &[same @ Duration(_)]) | ("timestamp", &[same @ Timestamp(..)]) => same,
        ("duration", [Str(text)]) => Duration(parse_duration(text).ok_or_else(|| not_a(meter, "a duration", text))?),
        ("timestamp", [Str(text)]) => match parse_timestamp(text) {
            Some(Timestamp(nanos, offset)) => timestamp(nanos, offset)?,
            _ => return Err(not_a(meter, "a time", text)),
        },
        ("timestamp", &[Int(seconds)]) => timestamp(i128::from(seconds) * i128::from(SECOND), 0)?,
        ("int", &[Timestamp(nanos, _)]) => Int(split_seconds(nanos).0),
        ("int", &[Duration(nanos)]) => Int(nanos),
        ("getHours", [Duration(nanos)]) => Int(nanos / (3_600 * SECOND)),
        ("getMinutes", [Duration(nanos)]) => Int(nanos / (60 * SECOND)),
        ("getSeconds", [Duration(nanos)]) => Int(nanos / SECOND),
        ("getMilliseconds", [Duration(nanos)]) => Int(nanos / MILLISECOND),
        (_, &[Timestamp(nanos, _)] | &[Timestamp(nanos, _), Str("UTC")]) => return Ok(part(name, nanos).map(Int)),
        (_, &[Timestamp(nanos, _), Str(zone)]) => {
            let offset = parse_offset(zone).ok_or(Fault::Unknown("the rules of a named time zone"))?;
            return Ok(part(name, nanos + i128::from(offset * SECOND)).map(Int));
        }
        _ => return Ok(None),
    }))
}

pub fn duration<'a>(nanos: i128) -> Outcome<'a> {
    nanos.try_into().map(Duration).or(Err(OVERFLOW))
}

/// From the year 1 to 9999.
pub fn timestamp<'a>(nanos: i128, offset: i32) -> Outcome<'a> {
    let start_of = |year| i128::from(days_until(year, 1) * SECONDS_A_DAY) * i128::from(SECOND);
    if (start_of(1)..start_of(10_000)).contains(&nanos) { Ok(Timestamp(nanos, offset)) } else { Err(OVERFLOW) }
}

fn split_seconds(nanos: i128) -> (i64, i64) {
    (nanos.div_euclid(SECOND.into()) as i64, nanos.rem_euclid(SECOND.into()) as i64)
}

/// From 1970 to the first of a month, which may be the 13th. Years are taken to begin in March, so a leap day is last.
fn days_until(year: i64, month: i64) -> i64 {
    let (year, month) = if month > 2 { (year, month - 3) } else { (year - 1, month + 9) };
    year * 365 + year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400) + (153 * month + 2) / 5 - 719_468
}

/// The year, month and day.
fn date(days: i64) -> [i64; 3] {
    let latest = 1972 + (days * 400).div_euclid(146_097);
    let year = (latest - 4..=latest).rfind(|&year| days_until(year, 1) <= days).unwrap_or(latest);
    let month = (1..=12).rfind(|&month| days_until(year, month) <= days).unwrap_or(1);
    [year, month, days - days_until(year, month) + 1]
}

fn part(name: &str, nanos: i128) -> Option<i64> {
    let (seconds, fraction) = split_seconds(nanos);
    let (days, time) = (seconds.div_euclid(SECONDS_A_DAY), seconds.rem_euclid(SECONDS_A_DAY));
    let [year, month, day] = date(days);
    Some(match name {
        "getFullYear" => year,
        "getMonth" => month - 1,
        "getDate" => day,
        "getDayOfMonth" => day - 1,
        "getDayOfWeek" => (days + 4).rem_euclid(7),
        "getDayOfYear" => days - days_until(year, 1),
        "getHours" => time / 3_600,
        "getMinutes" => time / 60 % 60,
        "getSeconds" => time % 60,
        "getMilliseconds" => fraction / MILLISECOND,
        _ => return None,
    })
}

pub fn show_timestamp(nanos: i128, offset: i32) -> String {
    let (seconds, fraction) = split_seconds(nanos + i128::from(offset) * i128::from(SECOND));
    let (sign, minutes) = (if offset < 0 { '-' } else { '+' }, offset.abs() / 60);
    let zone = if offset == 0 { "Z".to_owned() } else { format!("{sign}{:02}:{:02}", minutes / 60, minutes % 60) };
    let ([year, month, day], time) = (date(seconds.div_euclid(SECONDS_A_DAY)), seconds.rem_euclid(SECONDS_A_DAY));
    let (hour, minute, second, fraction) = (time / 3_600, time / 60 % 60, time % 60, format!(".{fraction:09}"));
    let fraction = fraction.trim_end_matches('0').trim_end_matches('.');
    format!("{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}{fraction}{zone}")
}

pub fn show_duration(nanos: i64) -> String {
    format!("{}s", nanos as f64 / SECOND as f64)
}

fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

/// The digits of any `.5` at the start, and the rest.
fn split_fraction(text: &str) -> (&str, &str) {
    text.strip_prefix('.').map_or(("", text), split_digits)
}

fn fraction_of(unit: i64, digits: &str) -> i64 {
    digits.bytes().rev().fold(0, |sum, digit| (sum + i64::from(digit - b'0') * unit) / 10)
}

/// As Go reads `1h30m` and `-1.5s`.
pub fn parse_duration(text: &str) -> Option<i64> {
    let mut rest = Some(text.strip_prefix(['+', '-']).unwrap_or(text)).filter(|rest| !rest.is_empty())?;
    let (mut total, is_zero) = (0_i64, rest == "0");
    while !rest.is_empty() && !is_zero {
        let (whole, after) = split_digits(rest);
        let (fraction, after) = split_fraction(after);
        let &(name, unit) = UNITS.iter().find(|(name, _)| after.starts_with(name))?;
        let whole: i64 = if whole.is_empty() && !fraction.is_empty() { 0 } else { whole.parse().ok()? };
        total = total.checked_add(whole.checked_mul(unit)?)?.checked_add(fraction_of(unit, fraction))?;
        rest = after.strip_prefix(name)?;
    }
    Some(if text.starts_with('-') { -total } else { total })
}

/// Takes a number of exactly `width` digits, below `limit`, and the mark after it.
fn field(rest: &mut &str, width: usize, limit: i64, mark: &str) -> Option<i64> {
    let (digits, after) = split_digits(rest);
    *rest = after.strip_prefix(mark)?;
    digits.parse().ok().filter(|&value| digits.len() == width && value < limit)
}

/// `+01:00`, in seconds.
fn parse_offset(text: &str) -> Option<i64> {
    let rest = &mut text.strip_prefix(['+', '-']).unwrap_or(text);
    let seconds = field(rest, 2, 24, ":")? * 3_600 + field(rest, 2, 60, "")? * 60;
    rest.is_empty().then_some(if text.starts_with('-') { -seconds } else { seconds })
}

/// RFC 3339.
pub fn parse_timestamp<'a>(mut text: &str) -> Option<Value<'a>> {
    let rest = &mut text;
    let (year, month, day) = (field(rest, 4, 10_000, "-")?, field(rest, 2, 13, "-")?, field(rest, 2, 32, "T")?);
    let time = field(rest, 2, 24, ":")? * 3_600 + field(rest, 2, 60, ":")? * 60 + field(rest, 2, 60, "")?;
    let (fraction, zone) = split_fraction(rest);
    let days = days_until(year, month) + day - 1;
    let offset = if zone == "Z" { 0 } else { parse_offset(zone)? };
    let seconds = days * SECONDS_A_DAY + time - offset;
    let nanos = i128::from(seconds) * i128::from(SECOND) + i128::from(fraction_of(SECOND, fraction));
    (date(days) == [year, month, day]).then_some(Timestamp(nanos, offset as i32))
}
