//! Kubernetes' quantities.

use super::{Answer, Library, comparison, not_a};
use crate::cel::meter::{Fault, Meter};
use crate::cel::value::Value::{self, Bool, Double, Int, Str};
use crate::kube::Quantity;

pub(super) const LIBRARY: Library = Library {
    signatures: "quantity/1 isQuantity/1 sign/1 .sign/0 .isInteger/0 .asInteger/0 .asApproximateFloat/0 .add/1 .sub/1 \
        .isLessThan/1 .isGreaterThan/1 .compareTo/1",
    call,
};

fn call<'a>(meter: &Meter<'a>, name: &str, operands: &[Value<'a>]) -> Answer<'a> {
    let (amount, other) = match (name, operands) {
        ("isQuantity", [Str(text)]) => return Ok(Some(Bool(Quantity::parse(text).is_some()))),
        ("quantity", [Str(text)]) => {
            return Quantity::parse(text)
                .map(|it| Some(Value::Quantity(it)))
                .ok_or_else(|| not_a(meter, "a quantity", text));
        }
        (_, &[Value::Quantity(amount)]) => (amount, None),
        (_, &[Value::Quantity(amount), Value::Quantity(other)]) => (amount, Some(other)),
        ("add" | "sub", &[Value::Quantity(amount), Int(other)]) => (amount, Some(Quantity::units(other))),
        _ => return Ok(None),
    };
    let whole = if amount.is_whole() { i64::try_from(amount.ceil()).ok() } else { None };
    Ok(Some(match (name, other) {
        ("sign", None) => Int(amount.cmp(&Quantity::ZERO) as i64),
        ("isInteger", None) => Bool(whole.is_some()),
        ("asInteger", None) => Int(whole.ok_or(Fault::Error("a quantity is not a whole number of 64 bits"))?),
        ("asApproximateFloat", None) => Double(amount.to_string().parse().unwrap_or_default()),
        ("add", Some(other)) => Value::Quantity(amount + other),
        ("sub", Some(other)) => Value::Quantity(amount - other),
        _ => return Ok(other.and_then(|other| comparison(name, amount.cmp(&other)))),
    }))
}
