//! Regular expressions.

use super::{Answer, Library};
use crate::cel::go_regex::{GoRegex, LARGEST_BYTES};
use crate::cel::meter::{Fault, Meter};
use crate::cel::value::Value::{self, Bool, Int, Str};

pub(super) const LIBRARY: Library = Library { signatures: "matches/2 .matches/1 .find/1 .findAll/1-2", call };

const MOST_STATES: usize = LARGEST_BYTES / 32;
/// A search takes time in proportion to both the states and the text.
const STATE_VISITS_PER_STEP: usize = 16;

#[derive(Clone, Debug)]
pub struct Regex {
    compiled: GoRegex,
    states: usize,
}

impl Regex {
    pub fn new(pattern: &str) -> Result<Self, String> {
        let compiled = GoRegex::new(pattern);
        let compiled = compiled.map_err(|error| format!("willrun cannot read this regular expression: {error}"))?;
        Ok(Self { compiled, states: estimate_states(pattern) })
    }
}

/// A counted repetition copies one atom, or at worst all that stands before it.
fn estimate_states(pattern: &str) -> usize {
    let (mut states, mut rest) = (0_usize, pattern);
    while let Some((before, after)) = rest.split_once('{') {
        let counts = after.split(['}', '{']).next().unwrap_or_default().split(',');
        let copies =
            counts.filter_map(|count| count.trim().parse::<usize>().ok()).max().unwrap_or(1).clamp(1, MOST_STATES);
        states += before.len();
        states = if before.ends_with([')', '}', '?', '*', '+']) { states * copies } else { states + copies };
        (states, rest) = (states.min(MOST_STATES), after);
    }
    (states + rest.len()).clamp(1, MOST_STATES)
}

fn call<'a>(meter: &Meter<'a>, name: &str, operands: &[Value<'a>]) -> Answer<'a> {
    let ("matches" | "find" | "findAll", &[Str(text), pattern, ref limit @ ..]) = (name, operands) else {
        return Ok(None);
    };
    let computed;
    let Regex { compiled, states } = match pattern {
        Value::Regex(literal) => literal,
        Str(pattern) => {
            meter.charge(estimate_states(pattern))?;
            computed = Regex::new(pattern).or(Err(Fault::Unknown("a regular expression that willrun cannot read")))?;
            &computed
        }
        _ => return Ok(None),
    };
    let compiled = compiled.for_text(text).ok_or(Fault::Unknown("how Go matches unusual characters"))?;
    let search = || meter.charge(states.saturating_mul(text.len() + 1) / STATE_VISITS_PER_STEP);
    search()?;
    let most = match (name, limit) {
        ("matches", _) => return Ok(Some(Bool(compiled.is_match(text)))),
        ("find", _) => return Ok(Some(Str(compiled.find(text).map_or("", |found| found.as_str())))),
        (_, []) => usize::MAX,
        (_, &[Int(most)]) => usize::try_from(most).unwrap_or(usize::MAX),
        _ => return Ok(None),
    };
    // Each search may read to the end of the text before it settles on a short match.
    let found = compiled.find_iter(text).take(most).map(|found| search().map(|()| Str(found.as_str())));
    meter.list(&found.collect::<Result<Vec<_>, _>>()?).map(Some)
}
