//! A CRD's `allOf`, `anyOf`, `oneOf`, `not` and `multipleOf`. The server applies them once it has filled in defaults.

use crate::cel::is_unknown;
use crate::diagnostic::words::{count, or_list, quote};
use crate::document::{Lookup, Node, Type};
use crate::schema::pattern::Pattern;
use crate::schema::shape::Bound;

/// How far a quotient may lie from a whole number, for its size, and still be one to the server.
const TOLERANCE: f64 = 1e-9;
const LONGEST_WORDING: usize = 300;

/// One keyword of a schema. Each passes over a value of a type that it is not about.
pub(super) enum Demand {
    Required(Box<str>),
    Choice(Vec<serde_json::Value>),
    Size {
        of: Type,
        bound: Bound,
        is_least: bool,
    },
    MultipleOf(f64),
    Pattern(Pattern),
    Field(Box<str>, Vec<Demand>),
    Items(Vec<Demand>),
    AnyOf(Vec<Vec<Demand>>),
    OneOf(Vec<Vec<Demand>>),
    Not(Vec<Demand>),
    /// A keyword that we do not read. It proves nothing either way.
    Unknown,
}

/// What a field's own schema demands, beyond what its shape holds.
pub(super) fn read(schema: Option<Node<'_>>) -> Vec<Demand> {
    let mut demands = Vec::new();
    for keyword in schema.entries() {
        if matches!(keyword.key(), "allOf" | "anyOf" | "oneOf" | "not" | "multipleOf") {
            read_keyword(keyword, schema, &mut demands);
        }
    }
    demands
}

fn read_all(schema: Node<'_>) -> Vec<Demand> {
    let mut demands = Vec::new();
    schema.entries().for_each(|keyword| read_keyword(keyword, Some(schema), &mut demands));
    demands
}

fn read_keyword(keyword: Node<'_>, schema: Option<Node<'_>>, demands: &mut Vec<Demand>) {
    let branches = || keyword.items().map(read_all).collect();
    let size = |of, exclusive: &str| {
        let (is_least, is_exclusive) = (keyword.key().starts_with("min"), schema.get(exclusive).is_true());
        keyword.float().map_or(Demand::Unknown, |value| Demand::Size {
            of,
            bound: Bound { value, is_exclusive },
            is_least,
        })
    };
    demands.push(match keyword.key() {
        _ if keyword.is_null() || keyword.str() == Some("") || (keyword.is_list() && keyword.items().is_empty()) => {
            return;
        }
        "description" | "title" | "exclusiveMinimum" | "exclusiveMaximum" => return,
        // Only a number-or-string may name types here, and its shape checks those.
        "anyOf" if keyword.items().any(|branch| branch.has("type")) => return,
        "allOf" => return demands.extend(keyword.items().flat_map(read_all)),
        "required" => return demands.extend(keyword.items().map(|name| Demand::Required(name.text().into()))),
        "properties" => {
            return demands.extend(keyword.entries().map(|it| Demand::Field(it.key().into(), read_all(it))));
        }
        "anyOf" => Demand::AnyOf(branches()),
        "oneOf" => Demand::OneOf(branches()),
        "not" => Demand::Not(read_all(keyword)),
        "items" if keyword.is_map() => Demand::Items(read_all(keyword)),
        "enum" => Demand::Choice(keyword.items().map(|choice| serde_json::json!(choice)).collect()),
        "multipleOf" => keyword.float().filter(|&factor| factor > 0.0).map_or(Demand::Unknown, Demand::MultipleOf),
        "pattern" => Demand::Pattern(Pattern::regex(keyword.text())),
        "format" => Pattern::format(keyword.text()).map_or(Demand::Unknown, Demand::Pattern),
        "minimum" => size(Type::Number, "exclusiveMinimum"),
        "maximum" => size(Type::Number, "exclusiveMaximum"),
        "minLength" | "maxLength" => size(Type::String, ""),
        "minItems" | "maxItems" => size(Type::List, ""),
        "minProperties" | "maxProperties" => size(Type::Map, ""),
        _ => Demand::Unknown,
    });
}

/// `None` if that depends on something that is not known.
fn all_hold(outcomes: &mut dyn Iterator<Item = Option<bool>>) -> Option<bool> {
    let mut so_far = Some(true);
    for outcome in outcomes {
        match outcome {
            Some(false) => return outcome,
            Some(true) => {}
            None => so_far = None,
        }
    }
    so_far
}

/// Judges values, and counts its steps.
pub(super) struct Judge<'s> {
    pub steps: &'s mut usize,
    pub most_steps: usize,
}

impl Judge<'_> {
    /// The innermost value that surely breaks `demand`, and what it must do.
    pub fn breach<'a>(&mut self, demand: &Demand, node: Node<'a>) -> Option<(Node<'a>, String)> {
        let mut first = |demands: &[Demand], node| demands.iter().find_map(|demand| self.breach(demand, node));
        match demand {
            Demand::Field(name, demands) => first(demands, node.entry(name)?),
            Demand::Items(demands) => node.items().find_map(|item| first(demands, item)),
            _ if self.holds(demand, node) != Some(false) => None,
            _ => {
                let subject = match (node.key(), node.is_map() || node.is_list()) {
                    (_, true) if node.path().depth() == 0 => "The object".to_owned(),
                    ("", true) => "The item".to_owned(),
                    ("", false) => format!("The item is {}, but", node.describe()),
                    (key, true) => quote(key),
                    (key, false) => format!("{} is {}, but", quote(key), node.describe()),
                };
                Some((node, format!("{subject} must {:.LONGEST_WORDING$}", demand.wording())))
            }
        }
    }

    fn all(&mut self, demands: &[Demand], node: Node<'_>) -> Option<bool> {
        *self.steps += 1;
        if *self.steps > self.most_steps {
            return None;
        }
        all_hold(&mut demands.iter().map(|demand| self.holds(demand, node)))
    }

    fn holds(&mut self, demand: &Demand, node: Node<'_>) -> Option<bool> {
        *self.steps += 1 + node.text().len() / 10 + node.entries().len() / 16;
        if *self.steps > self.most_steps || node.is_null() || is_unknown(node) {
            return None;
        }
        match demand {
            Demand::Required(name) => match node.entry(name) {
                Some(value) if is_unknown(value) => None,
                value => Some(value.is_some() || !node.is_map()),
            },
            // The server cuts a fraction off before it compares with a whole number.
            Demand::Choice(_) if node.float().is_some() && node.int().is_none() => None,
            Demand::Choice(_) if node.is_map() || node.is_list() => None,
            Demand::Choice(choices) => {
                *self.steps += choices.len() / 16;
                Some(choices.contains(&serde_json::json!(node)))
            }
            Demand::Size { of, bound, is_least } => {
                let size = match node.value_type() {
                    other if other != *of => return Some(true),
                    Type::Number => node.float().filter(|_| bound.is_sure_for(node))?,
                    Type::String => node.text().chars().count() as f64,
                    _ => (node.items().len() + node.entries().len()) as f64,
                };
                let room = if *is_least { size - bound.value } else { bound.value - size };
                Some(room > 0.0 || (room == 0.0 && !bound.is_exclusive))
            }
            Demand::MultipleOf(factor) => is_multiple(node, *factor),
            Demand::Pattern(pattern) => node.str().map_or(Some(true), |text| pattern.verdict(text)),
            Demand::Field(name, demands) => node.entry(name).map_or(Some(true), |value| self.all(demands, value)),
            Demand::Items(demands) => all_hold(&mut node.items().map(|item| self.all(demands, item))),
            Demand::Not(demands) => self.all(demands, node).map(|holds| !holds),
            Demand::AnyOf(branches) | Demand::OneOf(branches) => {
                let outcomes: Vec<_> = branches.iter().map(|branch| self.all(branch, node)).collect();
                let sure = outcomes.iter().filter(|&&outcome| outcome == Some(true)).count();
                match (demand, sure) {
                    (Demand::AnyOf(_), 1..) => Some(true),
                    (_, 2..) => Some(false),
                    _ => (!outcomes.contains(&None)).then_some(sure == 1),
                }
            }
            Demand::Unknown => None,
        }
    }
}

fn is_multiple(node: Node<'_>, factor: f64) -> Option<bool> {
    match (node.int(), node.float()) {
        // For a whole number the server may drop the factor's fraction, depending on the field's type.
        (Some(whole), _) => (factor.fract() == 0.0).then(|| whole % factor as i64 == 0),
        (None, Some(number)) => {
            let quotient = (number / factor).abs();
            let error = (quotient - quotient.round()).abs();
            // Its tolerance is not the same on both sides of a whole number, so a near miss proves nothing.
            if error == 0.0 { Some(true) } else { (error > 10.0 * TOLERANCE * quotient).then_some(false) }
        }
        (None, None) => Some(true),
    }
}

impl Demand {
    /// Follows "must".
    fn wording(&self) -> String {
        let all = |demands: &[Demand]| match demands {
            [] => "be anything".to_owned(),
            _ => demands.iter().map(Self::wording).collect::<Vec<_>>().join(" and "),
        };
        let listed = |branches: &[Vec<Demand>]| branches.iter().map(|it| all(it)).collect::<Vec<_>>().join("; ");
        match self {
            Self::Required(name) => format!("have {}", quote(name)),
            Self::Choice(choices) => {
                let shown = choices.iter().map(|it| it.as_str().map_or_else(|| quote(&it.to_string()), quote));
                format!("be {}", or_list(shown))
            }
            Self::Size { of, bound, is_least } => {
                let relation = match (is_least, bound.is_exclusive) {
                    (true, false) => "at least",
                    (true, true) => "more than",
                    (false, false) => "at most",
                    (false, true) => "less than",
                };
                let unit = match of {
                    Type::Number => return format!("be {relation} {}", bound.value),
                    Type::String => "character",
                    Type::List => "item",
                    _ => "field",
                };
                format!("have {relation} {}", count(bound.value as u64, unit))
            }
            Self::MultipleOf(factor) => format!("be a multiple of {factor}"),
            Self::Pattern(pattern) => format!("be {}", pattern.noun()),
            Self::Field(name, demands) => format!("have any {} {}", quote(name), all(demands)),
            Self::Items(demands) => format!("have each item {}", all(demands)),
            Self::AnyOf(branches) => format!("do one of these ({})", listed(branches)),
            Self::OneOf(branches) => format!("do exactly one of these ({})", listed(branches)),
            Self::Not(demands) if demands.len() == 1 => format!("not {}", all(demands)),
            Self::Not(demands) => format!("not at once {}", all(demands)),
            Self::Unknown => "meet a further demand".to_owned(),
        }
    }
}
