//! Text read as Ray's Python reads it.

use std::collections::BTreeMap;

use serde_json::value::RawValue;

use crate::kube::Quantity;

/// `int(text)`: a sign, outer blanks and single underscores between digits all pass. Saturates.
pub fn integer(text: &str) -> Option<i128> {
    let text = text.trim();
    let digits = text.strip_prefix(['+', '-']).unwrap_or(text);
    let is_run = |run: &str| !run.is_empty() && run.bytes().all(|byte| byte.is_ascii_digit());
    let append = |value: i128, digit: u32| value.saturating_mul(10).saturating_add(digit.into());
    let value = digits.split('_').all(is_run).then(|| digits.chars().filter_map(|c| c.to_digit(10)).fold(0, append))?;
    Some(if text.starts_with('-') { -value } else { value })
}

/// Ray's own reading of a Kubernetes quantity, rounded away from zero. It is `Decimal` with a suffix, and so
/// takes `1K` and `1_000`, which Kubernetes does not.
pub fn quantity(text: &str) -> Option<i128> {
    const POWERS: [(char, i32); 10] =
        [('n', -3), ('u', -2), ('m', -1), ('k', 1), ('K', 1), ('M', 2), ('G', 3), ('T', 4), ('P', 5), ('E', 6)];
    let (unscaled, base) = text.strip_suffix('i').map_or((text, 1000.0_f64), |rest| (rest, 1024.0));
    let scaled = POWERS.iter().find_map(|&(letter, power)| Some((unscaled.strip_suffix(letter)?, power)));
    let (number, power) = if text.ends_with("ki") { (text, 0) } else { scaled.unwrap_or((text, 0)) };
    let suffix = text.strip_prefix(number).map(|suffix| if suffix == "K" { "k" } else { suffix })?;
    let number = number.trim().replace('_', "");
    let rough = number.parse::<f64>().ok().filter(|value| value.is_finite())? * base.powi(power);
    let exact = Quantity::parse(&format!("{number}{suffix}")).map(Quantity::ceil);
    Some(exact.unwrap_or(rough.abs().ceil().copysign(rough) as i128))
}

/// `json.loads` of an object, with each value as its text.
pub fn json_object(text: &str) -> Option<BTreeMap<String, &str>> {
    let entries: BTreeMap<String, &RawValue> = serde_json::from_str(text).ok()?;
    Some(entries.into_iter().map(|(key, value)| (key, value.get())).collect())
}
