//! Works out what an unknown field was meant to be: another spelling, or the same one in another place.

use super::fault::Hint;
use super::shape::{Field, Form, Record, Shape};
use super::walk::Trail;
use crate::diagnostic::words::closest;
use crate::document::{Lookup, Node, Type};
use crate::kube::{KubernetesVersion, Quantity};

/// How many maps out, and then how many in, a misplaced field is looked for.
const FARTHEST_OUT: usize = 4;
const FARTHEST_IN: usize = 3;
const LEAST_LIKENESS: usize = 60;
const MOST_RELATIVES: usize = 8;

/// A place where the field would be known, and how unlikely it is that it was meant for there.
struct Candidate<'a> {
    cost: usize,
    start: Node<'a>,
    way: Vec<&'a Field>,
}

pub(super) fn find<'a>(
    holder: &Trail<'_, 'a>,
    record: &'a Record,
    entry: Node<'a>,
    release: KubernetesVersion,
    may_search: bool,
) -> Option<Hint<'a>> {
    if let Some(field) = entry.key().split_once(':').and_then(|(name, _)| record.field(name)) {
        return Some(Hint::RunTogether { holder: holder.node, field });
    }
    let fields = || record.fields().iter().filter(|field| field.is_in(release));
    let is_vacant = |field: &&Field| suits(entry, &field.shape) && holder.node.entry(&field.name).is_none();
    let spelling = |field| Hint::Spelling { holder: holder.node, field };
    let typo = closest(entry.key(), fields().map(|field| &*field.name)).and_then(|name| record.field(name));
    let relative = || {
        let alike = fields().filter(|field| likeness(entry.key(), &field.name) >= LEAST_LIKENESS);
        alike.take(MOST_RELATIVES).filter(is_vacant).max_by_key(|field| likeness(entry.key(), &field.name))
    };
    (typo.filter(is_vacant).map(spelling))
        .or_else(|| may_search.then(|| place(holder, entry))?)
        .or_else(|| typo.or_else(relative).map(spelling))
        .or_else(|| map_beside(holder.node, record, entry))
}

/// What percentage of the longer name the two share at their ends, as `cohort` and `cohortName` do.
fn likeness(a: &str, b: &str) -> usize {
    let is_same = |(a, b): &(u8, u8)| a.eq_ignore_ascii_case(b);
    let front = a.bytes().zip(b.bytes()).take_while(is_same).count();
    let back = a.bytes().rev().zip(b.bytes().rev()).take_while(is_same).count();
    100 * (front + back).min(a.len()).min(b.len()) / a.len().max(b.len()).max(1)
}

fn place<'a>(holder: &Trail<'_, 'a>, entry: Node<'a>) -> Option<Hint<'a>> {
    let mut search = Search { entry, start: holder.node, way: Vec::new(), best: None };
    let records = holder.outwards().filter_map(|trail| Some((trail.node, trail.shape.record()?)));
    for (steps_out, (start, record)) in records.take(FARTHEST_OUT + 1).enumerate() {
        search.start = start;
        search.look_in(record, Some(start), 2 * steps_out, FARTHEST_IN);
    }
    // `template.template` would mean that a level of the user's own naming is missing, such as a role.
    let stutters = |best: &Candidate<'_>| best.way.first().is_some_and(|field| *field.name == *best.start.key());
    search.best.filter(|best| !stutters(best)).map(|Candidate { start, way, .. }| Hint::Place {
        holder: holder.node,
        start,
        way,
    })
}

struct Search<'a> {
    entry: Node<'a>,
    start: Node<'a>,
    way: Vec<&'a Field>,
    best: Option<Candidate<'a>>,
}

impl<'a> Search<'a> {
    /// Any more, and a match is likely to be chance.
    const HIGHEST_COST: usize = 10;

    /// `written` is what the document has for this record, if anything.
    fn look_in(&mut self, record: &'a Record, written: Option<Node<'a>>, cost: usize, steps_left: usize) {
        if cost >= self.best.as_ref().map_or(Self::HIGHEST_COST + 1, |best| best.cost) {
            return;
        }
        if let Some(field) = record.field(self.entry.key()).filter(|field| suits(self.entry, &field.shape)) {
            if !written.has(&field.name) {
                self.best = Some(Candidate { cost, start: self.start, way: self.way.clone() });
            }
        } else if steps_left > 0 {
            for field in record.fields().iter().filter(|field| &*field.name != "status" && holds_record(&field.shape)) {
                let (shape, child) = match (&field.shape.form, written.entry(&field.name)) {
                    (Form::List(_), None) => continue,
                    (Form::List(item), list) => (&**item, list.items().next().or(list)),
                    (_, child) => (&field.shape, child),
                };
                let Some(inner) = shape.record() else { continue };
                // A map that is written with nothing in it has probably lost its fields to a mistake in indentation.
                let step = child.map_or(5, |child| if child.is_null() { 1 } else { 3 });
                self.way.push(field);
                self.look_in(inner, child, cost + step, steps_left - 1);
                self.way.pop();
            }
        }
    }
}

/// A map with keys of the user's choosing that the entry would fit in, as `cpu` does in `limits`.
fn map_beside<'a>(holder: Node<'a>, record: &'a Record, entry: Node<'a>) -> Option<Hint<'a>> {
    let maps =
        || record.fields().iter().filter(|field| matches!(&field.shape.form, Form::Map(value) if suits(entry, value)));
    let left_empty = maps().find(|field| holder.entry(&field.name).is_some_and(Node::is_null));
    let of_amounts = || {
        let holds_amounts =
            |field: &&Field| field.shape.inner().is_some_and(|value| matches!(value.form, Form::Quantity));
        maps().filter(holds_amounts).find(|field| &*field.name == "limits" && Quantity::from_node(entry).is_some())
    };
    left_empty.or_else(of_amounts).map(|field| Hint::Place { holder, start: holder, way: vec![field] })
}

fn holds_record(shape: &Shape) -> bool {
    shape.inner().unwrap_or(shape).record().is_some()
}

/// Whether a value is of roughly the right build: a list, a map or a scalar.
pub fn suits(value: Node<'_>, shape: &Shape) -> bool {
    let is_list = matches!(shape.form, Form::List(_));
    let is_map = matches!(shape.form, Form::Map(_)) || shape.record().is_some();
    match value.value_type() {
        _ if matches!(shape.form, Form::Any) => true,
        Type::Null => true,
        Type::List => is_list,
        Type::Map => {
            is_map && shape.inner().is_none_or(|inner| value.entries().next().is_none_or(|first| suits(first, inner)))
        }
        _ => !is_list && !is_map,
    }
}
