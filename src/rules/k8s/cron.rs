//! Cron schedules and time zone names, as Kubernetes and the operators that share its parser read them.

use std::fmt;

use crate::diagnostic::words::{closest, quote};

const TIME_ZONES: &str = include_str!("../../../data/time-zones.txt");
const SHORTHANDS: [&str; 7] = ["@yearly", "@annually", "@monthly", "@weekly", "@daily", "@midnight", "@hourly"];

struct Column {
    noun: &'static str,
    least: i64,
    most: i64,
    /// From `least` upwards.
    names: &'static str,
}

static COLUMNS: [Column; 5] = [
    Column { noun: "minute", least: 0, most: 59, names: "" },
    Column { noun: "hour", least: 0, most: 23, names: "" },
    Column { noun: "day of the month", least: 1, most: 31, names: "" },
    Column { noun: "month", least: 1, most: 12, names: "jan feb mar apr may jun jul aug sep oct nov dec" },
    Column { noun: "day of the week", least: 0, most: 6, names: "sun mon tue wed thu fri sat" },
];

/// Prints as a clause that follows the schedule: "has 6 fields, not 5".
pub(in crate::rules) struct ScheduleFault(String);

impl ScheduleFault {
    pub fn help(&self) -> &'static str {
        "Write minute, hour, day, month and weekday (0 is Sunday), as in `30 2 * * 1-5`, or `@daily` or `@every 6h`"
    }
}

impl fmt::Display for ScheduleFault {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

/// The standard syntax of robfig/cron 3, which allows a leading `TZ=` or `CRON_TZ=`.
pub(in crate::rules) fn check_schedule(schedule: &str) -> Result<(), ScheduleFault> {
    let times = match schedule.strip_prefix("TZ=").or_else(|| schedule.strip_prefix("CRON_TZ=")) {
        Some(rest) => {
            let (zone, times) = rest.split_once(' ').unwrap_or((rest, ""));
            if !matches!(zone, "" | "Local") && !is_time_zone(zone) {
                return Err(ScheduleFault(format!("names the unknown time zone {}", quote(zone))));
            }
            times.trim()
        }
        None => schedule,
    };
    check_times(times).map_err(ScheduleFault)
}

/// A name of the IANA database. Case matters.
pub(in crate::rules) fn is_time_zone(name: &str) -> bool {
    TIME_ZONES.lines().any(|zone| zone == name)
}

/// The zone that an unknown name may stand for: a typo, or a city without its continent.
pub(in crate::rules) fn nearest_time_zone(name: &str) -> Option<&'static str> {
    let city = |zone: &str| zone.rsplit('/').next().unwrap_or_default().replace(' ', "_").to_ascii_lowercase();
    let wanted = city(name);
    let same_city = || TIME_ZONES.lines().find(|zone| zone.contains('/') && city(zone) == wanted);
    let same_letters = TIME_ZONES.lines().find(|zone| zone.eq_ignore_ascii_case(name));
    same_letters
        .or_else(same_city)
        .or_else(|| if name.contains('/') { closest(name, TIME_ZONES.lines()) } else { None })
}

fn check_times(times: &str) -> Result<(), String> {
    if let Some(interval) = times.strip_prefix("@every ") {
        return if is_duration(interval) {
            Ok(())
        } else {
            Err("has no duration such as `1h30m` after `@every`".into())
        };
    }
    if times.starts_with('@') {
        return if SHORTHANDS.contains(&times) { Ok(()) } else { Err("is not a known shorthand".into()) };
    }
    match times.split_whitespace().count() {
        5 => times.split_whitespace().zip(&COLUMNS).try_for_each(|(field, column)| {
            field.split(',').filter(|range| !range.is_empty()).try_for_each(|range| column.check(range))
        }),
        1 => Err("has 1 field, not 5".into()),
        fields => Err(format!("has {fields} fields, not 5")),
    }
}

impl Column {
    fn check(&self, range: &str) -> Result<(), String> {
        let fault = |why: &str| format!("has {} as the {}, {why}", quote(range), self.noun);
        let (span, step) = range.split_once('/').unwrap_or((range, "1"));
        if !step.parse::<i64>().is_ok_and(|step| step > 0) {
            return Err(fault("whose step is not a positive number"));
        }
        let (start, end) = span.split_once('-').unwrap_or((span, span));
        if matches!(start, "*" | "?") {
            return Ok(());
        }
        match self.read(start).zip(self.read(end)) {
            None => Err(fault("which is not a number or a range")),
            Some((start, end)) if start < self.least || start.max(end) > self.most => {
                Err(fault(&format!("outside {} to {}", self.least, self.most)))
            }
            Some((start, end)) if start > end => Err(fault("which runs backwards")),
            Some(_) => Ok(()),
        }
    }

    fn read(&self, text: &str) -> Option<i64> {
        let named = self.names.split_whitespace().zip(self.least..).find(|(name, _)| name.eq_ignore_ascii_case(text));
        named.map(|(_, number)| number).or_else(|| if text.starts_with('-') { None } else { text.parse().ok() })
    }
}

/// Go's syntax: one or more numbers, each with a unit.
fn is_duration(text: &str) -> bool {
    let is_numeric = |c: char| c.is_ascii_digit() || c == '.';
    let mut rest = text.strip_prefix(['+', '-']).unwrap_or(text);
    if matches!(rest, "" | "0") {
        return rest == "0";
    }
    while !rest.is_empty() {
        let (number, after) = rest.split_at(rest.find(|c| !is_numeric(c)).unwrap_or(rest.len()));
        let (unit, next) = after.split_at(after.find(is_numeric).unwrap_or(after.len()));
        let is_number = !matches!(number, "" | ".") && number.matches('.').count() <= 1;
        if !is_number || !matches!(unit, "ns" | "us" | "µs" | "μs" | "ms" | "s" | "m" | "h") {
            return false;
        }
        rest = next;
    }
    true
}
