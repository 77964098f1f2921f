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
) -> Option<Hint<'a>> {
    let fields = record.fields().iter().filter(|field| (field.since..=field.until).contains(&release.0));
    let slip = closest(entry.key(), fields.map(|field| &*field.name)).and_then(|name| record.field(name));
    let spelling = slip.map(|field| Hint::Spelling { holder: holder.node, field });
    if slip.is_some_and(|field| holder.node.entry(&field.name).is_none() && suits(entry, &field.shape)) {
        return spelling;
    }
    place(holder, entry).or(spelling).or_else(|| map_beside(holder.node, record, entry))
}

fn place<'a>(holder: &Trail<'_, 'a>, entry: Node<'a>) -> Option<Hint<'a>> {
    let mut search = Search { entry, start: holder.node, way: Vec::new(), best: None };
    let records = holder.outwards().filter_map(|trail| Some((trail.node, trail.shape.record()?)));
    for (steps_out, (start, record)) in records.take(FARTHEST_OUT + 1).enumerate() {
        search.start = start;
        search.look_in(record, Some(start), 2 * steps_out, if steps_out == 0 { FARTHEST_IN } else { 1 });
    }
    search.best.map(|Candidate { start, way, .. }| Hint::Place { start, way })
}

struct Search<'a> {
    entry: Node<'a>,
    start: Node<'a>,
    way: Vec<&'a Field>,
    best: Option<Candidate<'a>>,
}

impl<'a> Search<'a> {
    /// Any more, and a match is likely to be chance.
    const HIGHEST_COST: usize = 9;

    /// `written` is what the document has for this record, if anything.
    fn look_in(&mut self, record: &'a Record, written: Option<Node<'a>>, cost: usize, steps_left: usize) {
        if cost >= self.best.as_ref().map_or(Self::HIGHEST_COST + 1, |best| best.cost) {
            return;
        }
        let is_vacant = |field: &Field| suits(self.entry, &field.shape) && !written.has(&field.name);
        if record.field(self.entry.key()).is_some_and(is_vacant) {
            self.best = Some(Candidate { cost, start: self.start, way: self.way.clone() });
        } else if steps_left > 0 {
            for field in record.fields().iter().filter(|field| &*field.name != "status") {
                let (shape, child) = match &field.shape.form {
                    Form::List(item) => {
                        (&**item, written.entry(&field.name).map(|list| list.items().next().unwrap_or(list)))
                    }
                    _ => (&field.shape, written.entry(&field.name)),
                };
                let Some(inner) = shape.record() else { continue };
                // A map that is written with nothing in it has probably lost its fields to a slip in indentation.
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
    left_empty.or_else(of_amounts).map(|field| Hint::Place { start: holder, way: vec![field] })
}

/// Whether a value is of roughly the right build: a list, a map or a scalar.
fn suits(value: Node<'_>, shape: &Shape) -> bool {
    let is_list = matches!(shape.form, Form::List(_));
    let is_map = matches!(shape.form, Form::Map(_)) || shape.record().is_some();
    match value.value_type() {
        _ if matches!(shape.form, Form::Any) => true,
        Type::Null => true,
        Type::List => is_list,
        Type::Map => is_map,
        _ => !is_list && !is_map,
    }
}
