//! Equality and order.

use std::cmp::Ordering;

use super::meter::{Fault, Meter, Outcome};
use super::value::{Reading, Value};
use crate::document::MAX_DEPTH;

impl<'a> Meter<'a> {
    /// Numbers are equal across their types. Other values of two types are just not equal.
    pub fn equal(&self, left: Value<'a>, right: Value<'a>) -> Outcome<'a, bool> {
        self.equal_within(left, right, MAX_DEPTH)
    }

    pub fn contains(&self, items: &[Value<'a>], wanted: Value<'a>) -> Outcome<'a, bool> {
        Ok(self.position(&mut items.iter(), wanted)?.is_some())
    }

    pub fn position(
        &self,
        items: &mut dyn Iterator<Item = &Value<'a>>,
        wanted: Value<'a>,
    ) -> Outcome<'a, Option<usize>> {
        for (position, &item) in items.enumerate() {
            if self.equal(item, wanted)? {
                return Ok(Some(position));
            }
        }
        Ok(None)
    }

    pub fn order(&self, name: &str, left: Value<'a>, right: Value<'a>) -> Outcome<'a, Ordering> {
        self.charge_bytes(left.bytes().min(right.bytes()))?;
        natural_order(left, right).ok_or_else(|| self.no_overload(name, &[left, right]))
    }

    fn equal_within(&self, left: Value<'a>, right: Value<'a>, depth: usize) -> Outcome<'a, bool> {
        self.charge_bytes(left.bytes().min(right.bytes()))?;
        let depth = depth.checked_sub(1).ok_or(Fault::Exhausted)?;
        Ok(match (left, right) {
            (Value::Null, Value::Null) | (Value::Optional(None), Value::Optional(None)) => true,
            (Value::Optional(Some(a)), Value::Optional(Some(b))) => self.equal_within(*a, *b, depth)?,
            (Value::Type(a), Value::Type(b)) | (Value::Format(a), Value::Format(b)) => a == b,
            (Value::Quantity(a), Value::Quantity(b)) => a == b,
            (Value::Ip(a), Value::Ip(b)) => a == b,
            (Value::Cidr(a, a_bits), Value::Cidr(b, b_bits)) => (a, a_bits) == (b, b_bits),
            (Value::Url(a), Value::Url(b)) => a.text == b.text,
            (Value::Semver(a), Value::Semver(b)) => a.order(b).is_eq(),
            _ if left.count().is_some() => {
                left.count() == right.count()
                    && left.is_list() == right.is_list()
                    && self.holds_all(left, right, depth)?
            }
            _ => natural_order(left, right) == Some(Ordering::Equal),
        })
    }

    /// Whether `right` has each item or entry of `left`, and in the same place where that counts.
    fn holds_all(&self, left: Value<'a>, right: Value<'a>, depth: usize) -> Outcome<'a, bool> {
        let is_unordered = matches!(left, Value::Tree(tree) if tree.reading() == Reading::Unordered);
        'entries: for (key, value) in (0..).map_while(|position| self.nth(left, position)) {
            let (value, _) = value?;
            let candidates = if is_unordered { right.count().unwrap_or(0) } else { 1 };
            for position in 0..candidates {
                let key = if is_unordered { Value::Int(position as i64) } else { key };
                if let Some((other, _)) = self.find(right, key)?
                    && self.equal_within(value, other, depth)?
                {
                    continue 'entries;
                }
            }
            return Ok(false);
        }
        Ok(true)
    }
}

pub(super) fn natural_order(left: Value<'_>, right: Value<'_>) -> Option<Ordering> {
    match (left, right) {
        (Value::Bool(a), Value::Bool(b)) => Some(a.cmp(&b)),
        (Value::Str(a), Value::Str(b)) => Some(a.cmp(b)),
        (Value::Bytes(a), Value::Bytes(b)) => Some(a.cmp(b)),
        (Value::Duration(a), Value::Duration(b)) => Some(a.cmp(&b)),
        (Value::Timestamp(a, _), Value::Timestamp(b, _)) => Some(a.cmp(&b)),
        _ => match left.integer().zip(right.integer()) {
            Some((a, b)) => Some(a.cmp(&b)),
            None => left.number()?.partial_cmp(&right.number()?),
        },
    }
}
