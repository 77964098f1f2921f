//! The step budget. All work and all memory of an evaluation are paid for here.

use std::cell::Cell;

use bumpalo::Bump;

use super::value::Value;

/// For one expression, with the variables that it is first to read. Kubernetes has the same figure for its own units.
pub const MAX_STEPS: usize = 1_000_000;
const BYTES_PER_STEP: usize = 10;
/// An error may be absorbed and made again, and its message takes memory each time.
const STEPS_PER_ERROR: usize = 10;

/// Why an expression has no value.
#[derive(Clone, Copy)]
pub(super) enum Fault<'a> {
    Error(&'a str),
    /// Holds what would have to be known.
    Unknown(&'a str),
    /// Unlike the others, `&&` and `||` never absorb it.
    Exhausted,
}

pub(super) type Outcome<'a, T = Value<'a>> = Result<T, Fault<'a>>;

pub(super) struct Meter<'a> {
    memory: &'a Bump,
    steps_left: Cell<usize>,
}

impl<'a> Meter<'a> {
    pub fn new(memory: &'a Bump) -> Self {
        Self { memory, steps_left: Cell::new(MAX_STEPS) }
    }

    pub fn steps_taken(&self) -> usize {
        MAX_STEPS - self.steps_left.get()
    }

    pub fn charge(&self, steps: usize) -> Outcome<'a, ()> {
        let left = self.steps_left.get().checked_sub(steps);
        self.steps_left.set(left.unwrap_or(0));
        left.map(drop).ok_or(Fault::Exhausted)
    }

    pub fn charge_bytes(&self, bytes: usize) -> Outcome<'a, ()> {
        self.charge(1 + bytes / BYTES_PER_STEP)
    }

    pub fn keep<T: Copy>(&self, value: T) -> &'a T {
        self.memory.alloc(value)
    }

    pub fn slice<T: Copy>(&self, items: &[T]) -> Outcome<'a, &'a [T]> {
        self.charge(items.len())?;
        Ok(self.memory.alloc_slice_copy(items))
    }

    pub fn text(&self, text: &str) -> Outcome<'a, &'a str> {
        self.charge_bytes(text.len())?;
        Ok(self.memory.alloc_str(text))
    }

    pub fn string(&self, text: &str) -> Outcome<'a> {
        self.text(text).map(Value::Str)
    }

    pub fn list(&self, items: &[Value<'a>]) -> Outcome<'a> {
        self.slice(items).map(Value::List)
    }

    /// Stops as soon as the budget does, however many items there are.
    pub fn collect(&self, items: &mut dyn Iterator<Item = Value<'a>>) -> Outcome<'a> {
        self.list(&items.take(self.steps_left.get() + 1).collect::<Vec<_>>())
    }

    pub fn optional(&self, value: Option<Value<'a>>) -> Value<'a> {
        Value::Optional(value.map(|value| self.keep(value)))
    }

    pub fn error(&self, message: &str) -> Fault<'a> {
        self.charge(STEPS_PER_ERROR).and_then(|()| self.text(message)).map_or(Fault::Exhausted, Fault::Error)
    }

    pub fn no_overload(&self, name: &str, operands: &[Value<'a>]) -> Fault<'a> {
        let types: Vec<_> = operands.iter().map(|operand| operand.type_name()).collect();
        self.error(&format!("`{name}` does not take ({})", types.join(", ")))
    }
}

pub(super) const OVERFLOW: Fault<'static> = Fault::Error("a number is out of range");
