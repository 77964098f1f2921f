//! Lists, and lists taken as sets.

use std::cmp::Ordering;

use super::{Answer, Library, int};
use crate::cel::compare::natural_order;
use crate::cel::meter::{Fault, Meter, Outcome};
use crate::cel::syntax::Operator;
use crate::cel::value::Value::{self, Bool, Int, List};

pub(super) const LIBRARY: Library = Library {
    signatures: ".isSorted/0 .sum/0 .min/0 .max/0 .first/0 .last/0 .slice/2 .flatten/0-1 .distinct/0 .reverse/0 .sort/0 \
        .includes/1 \
        lists.range/1 sets.contains/2 sets.equivalent/2 sets.intersects/2",
    call,
};

fn call<'a>(meter: &Meter<'a>, name: &str, operands: &[Value<'a>]) -> Answer<'a> {
    let (items, arguments) = match *operands {
        [List(items), wanted] if name == "includes" => return meter.contains(items, wanted).map(|it| Some(Bool(it))),
        [value, wanted] if name == "includes" => return meter.equal(value, wanted).map(|it| Some(Bool(it))),
        [List(items), ref arguments @ ..] => (items, arguments),
        [Int(end)] if name == "lists.range" => return meter.collect(&mut (0..end).map(Int)).map(Some),
        _ => return Ok(None),
    };
    Ok(Some(match (name, arguments) {
        ("indexOf", &[wanted]) => meter.position(&mut items.iter(), wanted)?.map_or(Int(-1), int),
        ("lastIndexOf", &[wanted]) => {
            meter.position(&mut items.iter().rev(), wanted)?.map_or(Int(-1), |back| int(items.len() - 1 - back))
        }
        ("isSorted", []) => {
            let mut pairs = items.iter().zip(items.iter().skip(1));
            Bool(pairs.try_fold(true, |so_far, (&a, &b)| Ok(so_far && meter.order(name, a, b)?.is_le()))?)
        }
        ("sum", []) => match items.split_first() {
            Some((&first, _)) if first.number().is_none() && !matches!(first, Value::Duration(_)) => return Ok(None),
            Some((&first, rest)) => rest.iter().try_fold(first, |sum, &item| meter.apply(Operator::Add, sum, item))?,
            None => Int(0),
        },
        ("min" | "max", []) => {
            let (&first, rest) =
                items.split_first().ok_or(Fault::Error("an empty list has no least or greatest item"))?;
            let better = if name == "min" { Ordering::Less } else { Ordering::Greater };
            rest.iter()
                .try_fold(first, |best, &it| Ok(if meter.order(name, it, best)? == better { it } else { best }))?
        }
        ("first", []) => Value::Optional(items.first()),
        ("last", []) => Value::Optional(items.last()),
        ("slice", &[Int(start), Int(end)]) => {
            let range = usize::try_from(start).ok().zip(usize::try_from(end).ok());
            List(
                range
                    .and_then(|(start, end)| items.get(start..end))
                    .ok_or(Fault::Error("a slice lies outside its list"))?,
            )
        }
        ("flatten", []) => flatten(meter, items, 1)?,
        ("flatten", &[Int(levels @ 0..)]) => flatten(meter, items, levels)?,
        ("distinct", []) => {
            let mut distinct = Vec::new();
            for &item in items {
                if !meter.contains(&distinct, item)? {
                    distinct.push(item);
                }
            }
            meter.list(&distinct)?
        }
        ("reverse", []) => meter.collect(&mut items.iter().rev().copied())?,
        ("sort", []) => sort_by_keys(meter, items.iter().map(|&item| (item, item)).collect())?,
        ("sets.contains", [List(others)]) => Bool(!has_one(meter, others, false, items)?),
        ("sets.intersects", [List(others)]) => Bool(has_one(meter, others, true, items)?),
        ("sets.equivalent", [List(others)]) => {
            Bool(!has_one(meter, others, false, items)? && !has_one(meter, items, false, others)?)
        }
        _ => return Ok(None),
    }))
}

/// Whether one of `items` is in `set`, or is not.
fn has_one<'a>(meter: &Meter<'a>, items: &[Value<'a>], is_in: bool, set: &[Value<'a>]) -> Outcome<'a, bool> {
    items.iter().try_fold(false, |found, &item| Ok(found || meter.contains(set, item)? == is_in))
}

fn flatten<'a>(meter: &Meter<'a>, mut items: &'a [Value<'a>], mut levels: i64) -> Outcome<'a> {
    while levels > 0 && items.iter().any(|item| item.is_list()) {
        let mut flat = Vec::new();
        for &item in items {
            meter.charge(1 + item.count().unwrap_or(0))?;
            match meter.unpack(item)? {
                List(inner) => flat.extend_from_slice(inner),
                other => flat.push(other),
            }
        }
        (items, levels) = (meter.slice(&flat)?, levels - 1);
    }
    Ok(List(items))
}

/// The second of each pair, in the order of the first.
pub fn sort_by_keys<'a>(meter: &Meter<'a>, pairs: Vec<(Value<'a>, Value<'a>)>) -> Outcome<'a> {
    let mut sorted: Vec<(Value<'a>, Value<'a>)> = Vec::new();
    for (key, item) in pairs {
        meter.order("sort", sorted.first().map_or(key, |first| first.0), key)?;
        // Insertion needs no second copy of the standard sort in the module, and the budget bounds what it moves.
        meter.charge_bytes(sorted.len() + key.bytes().saturating_mul(sorted.len().max(1).ilog2() as usize))?;
        let place = sorted.partition_point(|&(other, _)| natural_order(other, key) != Some(Ordering::Greater));
        sorted.insert(place, (key, item));
    }
    meter.collect(&mut sorted.into_iter().map(|(_, item)| item))
}
