//! Amounts such as `500m` and `16Gi`, held exactly.

use std::fmt;
use std::iter::Sum;
use std::ops::{Add, AddAssign, Mul, Sub};

use crate::document::text::leading_number;
use crate::document::{Lookup, Node};

const NANOS: i128 = 1_000_000_000;
const NANOS_PER_MILLI: i128 = 1_000_000;
const BINARY_SUFFIXES: [&str; 6] = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
const DECIMAL_SUFFIXES: [(&str, i64); 10] =
    [("", 0), ("n", -9), ("u", -6), ("m", -3), ("k", 3), ("M", 6), ("G", 9), ("T", 12), ("P", 15), ("E", 18)];

/// Counts billionths, the finest step that Kubernetes keeps. Arithmetic saturates, at about 10^29.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Quantity(i128);

impl Quantity {
    pub const ZERO: Self = Self(0);
    pub const MAX: Self = Self(i128::MAX);

    pub const fn units(count: i64) -> Self {
        Self(count as i128 * NANOS)
    }

    pub const fn millis(count: i64) -> Self {
        Self(count as i128 * NANOS_PER_MILLI)
    }

    pub const fn mebibytes(count: i64) -> Self {
        Self(count as i128 * NANOS).times(1 << 20)
    }

    /// A string or a number, as the API server reads it: outer blanks are dropped, and null is zero.
    pub fn from_node(node: Node<'_>) -> Option<Self> {
        match node.str() {
            Some(text) if let usual @ Some(_) = Self::usual(text) => usual,
            // The server trims the JSON text, in which control characters are escapes.
            Some(text) => Self::parse(text.trim_matches(|c: char| c.is_whitespace() && c >= ' ')),
            None if node.is_null() => Some(Self::ZERO),
            None => Self::parse(&node.decimal()?),
        }
    }

    /// Nearly every quantity is a few digits and a common suffix, which needs no long arithmetic.
    fn usual(text: &str) -> Option<Self> {
        let (count, suffix) = leading_number(text)?;
        let nanos = |each: i128| i128::from(u64::from(count) * each as u64);
        Some(Self(match suffix.as_bytes() {
            [] => nanos(NANOS),
            [b'm'] => nanos(NANOS_PER_MILLI),
            [b'M', b'i'] => nanos(NANOS) << 20,
            [b'G', b'i'] => nanos(NANOS) << 30,
            _ => return None,
        }))
    }

    /// Kubernetes' grammar, in which the digits may be missing: `Gi` is zero.
    pub fn parse(text: &str) -> Option<Self> {
        Self::usual(text).or_else(|| Self::unusual(text))
    }

    fn unusual(text: &str) -> Option<Self> {
        if text.is_empty() {
            return None;
        }
        let (whole, rest) = split_digits(text.strip_prefix(['+', '-']).unwrap_or(text));
        let (fraction, suffix) = rest.strip_prefix('.').map_or(("", rest), split_digits);
        let (power_of_ten, power_of_two) = scale_of(suffix)?;
        if whole.is_empty() && fraction.is_empty() && (power_of_two >= 50 || power_of_ten < -9) {
            // These take the server's slow path, which does want digits.
            return None;
        }
        let mut nanos = scaled_up(whole, fraction, power_of_ten + 9, 1 << power_of_two);
        if power_of_two > 0 {
            nanos = nanos.min(Self::units(i64::MAX).0);
        }
        Some(Self(if text.starts_with('-') { -nanos } else { nanos }))
    }

    pub fn is_zero(self) -> bool {
        self.0 == 0
    }

    pub fn is_positive(self) -> bool {
        self.0 > 0
    }

    pub fn is_negative(self) -> bool {
        self.0 < 0
    }

    pub fn is_whole(self) -> bool {
        self.is_multiple_of(NANOS as u64)
    }

    /// wasm divides 128-bit numbers in software, and these mostly fit in 64 bits once the powers of two are out.
    fn is_multiple_of(self, step: u64) -> bool {
        let (magnitude, twos) = (self.0.unsigned_abs(), step.trailing_zeros());
        match u64::try_from(magnitude >> twos) {
            Ok(rest) => magnitude.trailing_zeros() >= twos && rest.is_multiple_of(step >> twos),
            Err(_) => magnitude.is_multiple_of(step.into()),
        }
    }

    /// Whole units, rounded away from zero.
    pub fn ceil(self) -> i128 {
        divide_away_from_zero(self.0, NANOS)
    }

    /// Thousandths, rounded away from zero.
    pub fn ceil_millis(self) -> i128 {
        divide_away_from_zero(self.0, NANOS_PER_MILLI)
    }

    /// As the API server stores it in a list of resources.
    pub fn rounded_to_millis(self) -> Self {
        if self.is_multiple_of(NANOS_PER_MILLI as u64) {
            return self;
        }
        Self(self.ceil_millis().saturating_mul(NANOS_PER_MILLI))
    }

    /// How many times `each` goes into this. Nothing at all goes in without end.
    pub fn holds(self, each: Self) -> u64 {
        if each.0 <= 0 { u64::MAX } else { u64::try_from(self.0.max(0) / each.0).unwrap_or(u64::MAX) }
    }

    /// `numerator / denominator` of this, rounded down.
    pub fn share(self, numerator: u32, denominator: u32) -> Self {
        Self(self.0.saturating_mul(numerator.into()) / i128::from(denominator.max(1)))
    }

    const fn times(self, factor: u64) -> Self {
        Self(self.0.saturating_mul(factor as i128))
    }

    /// Exact, and valid in a manifest: `16Gi`, `4G`, `15`, `500m`.
    pub fn canonical(self, is_bytes: bool) -> String {
        if !self.is_whole() {
            let is_millis = self.0 % NANOS_PER_MILLI == 0;
            return if is_millis { format!("{}m", self.0 / NANOS_PER_MILLI) } else { format!("{}n", self.0) };
        }
        let units = self.0 / NANOS;
        let binary = BINARY_SUFFIXES.iter().zip(1..).map(|(&suffix, step)| (suffix, 1_i128 << (10 * step)));
        let decimal = DECIMAL_SUFFIXES[4..].iter().map(|&(suffix, power)| (suffix, 10_i128.pow(power as u32)));
        let fitting = binary.chain(decimal).filter(|&(_, size)| is_bytes && units != 0 && units % size == 0);
        let (suffix, size) = fitting.max_by_key(|&(_, size)| size).unwrap_or(("", 1));
        format!("{}{suffix}", units / size)
    }

    /// Bytes for people to read: exact if that is short, else to two decimals, as in `448.54Gi`.
    pub fn as_bytes(self) -> String {
        let exact = self.canonical(true);
        let step = (1..=BINARY_SUFFIXES.len()).rev().find(|step| self.0 / NANOS >= 1 << (10 * step));
        match step {
            Some(step) if exact.bytes().filter(u8::is_ascii_digit).count() > 4 => {
                let hundredths = ((self.0 >> (10 * step)) + NANOS / 200) / (NANOS / 100);
                format!("{}{}", Self(hundredths * (NANOS / 100)), BINARY_SUFFIXES[step - 1])
            }
            _ => exact,
        }
    }
}

fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

/// The powers of ten and of two that a suffix stands for.
fn scale_of(suffix: &str) -> Option<(i64, u32)> {
    if let Some(&(_, power)) = DECIMAL_SUFFIXES.iter().find(|(known, _)| *known == suffix) {
        return Some((power, 0));
    }
    if let Some(index) = BINARY_SUFFIXES.iter().position(|known| *known == suffix) {
        return Some((0, 10 * (index as u32 + 1)));
    }
    // The server reads 64 bits of exponent and keeps 32.
    Some((i64::from(suffix.strip_prefix(['e', 'E'])?.parse::<i64>().ok()? as i32), 0))
}

/// `whole.fraction` × 10^`shift` × `factor`, rounded up, for any number of digits.
fn scaled_up(whole: &str, fraction: &str, shift: i64, factor: i128) -> i128 {
    const BEYOND_RANGE: i64 = 40;
    let digits = || whole.bytes().chain(fraction.bytes()).map(|digit| i128::from(digit - b'0'));
    let (length, point) = ((whole.len() + fraction.len()) as i64, whole.len() as i64 + shift);
    let before_point = point.clamp(0, length) as usize;
    let zeros = |count: i64| std::iter::repeat_n(0, count.clamp(0, BEYOND_RANGE) as usize);

    let integer = digits().take(before_point).chain(zeros(point - length));
    let integer = integer.fold(0_i128, |value, digit| value.saturating_mul(10).saturating_add(digit));
    // Long multiplication of the digits after the point, from the last one.
    let remainder = digits().rev().take(length as usize - before_point).chain(zeros(-point));
    let (carry, is_inexact) = remainder.fold((0, false), |(carry, is_inexact), digit| {
        let product = digit * factor + carry;
        (product / 10, is_inexact || product % 10 != 0)
    });
    integer.saturating_mul(factor).saturating_add(carry + i128::from(is_inexact))
}

fn divide_away_from_zero(value: i128, divisor: i128) -> i128 {
    value / divisor + (value % divisor).signum()
}

/// A plain decimal: `95.69`.
impl fmt::Display for Quantity {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (sign, magnitude) = (if self.is_negative() { "-" } else { "" }, self.0.unsigned_abs());
        let fraction = format!(".{:09}", magnitude % NANOS as u128);
        write!(out, "{sign}{}{}", magnitude / NANOS as u128, fraction.trim_end_matches('0').trim_end_matches('.'))
    }
}

impl Add for Quantity {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl AddAssign for Quantity {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Quantity {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

impl Mul<u64> for Quantity {
    type Output = Self;

    fn mul(self, factor: u64) -> Self {
        self.times(factor)
    }
}

impl Sum for Quantity {
    fn sum<I: Iterator<Item = Self>>(quantities: I) -> Self {
        quantities.fold(Self::ZERO, Add::add)
    }
}
