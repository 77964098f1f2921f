//! Notes what an evaluation reads, when it is run for its evidence.

use super::evaluator::Evaluator;
use super::evidence::{Seen, Sighting};
use super::syntax::Expr;
use super::value::Value;
use crate::document::Node;

impl<'a> Evaluator<'a> {
    pub fn note(&mut self, expr: &Expr, node: Option<Node<'a>>, seen: Seen<'a>) {
        if self.is_tracing {
            self.trace.push(Sighting { text: self.source.get(expr.span.clone()).unwrap_or_default(), node, seen });
        }
    }

    pub fn keep_since(&mut self, mark: usize, is_kept: fn(&Seen<'a>) -> bool) {
        let since = self.trace.split_off(mark);
        self.trace.extend(since.into_iter().filter(|sighting| is_kept(&sighting.seen)));
    }

    /// Two amounts stand for all that was read to get them, unless they only pass on an inner comparison.
    pub fn note_comparison(&mut self, expr: &'a Expr, mark: usize, operands: &[Value<'a>]) {
        let (true, &[left, right], [left_expr, right_expr]) = (self.is_tracing, operands, &*expr.operands) else {
            return;
        };
        let since = self.trace.get(mark..).unwrap_or_default();
        let is_inner = |sighting: &Sighting<'_>| matches!(sighting.seen, Seen::Compared { .. });
        let Some(excess) = excess(left, right) else { return };
        if since.iter().any(is_inner) {
            return;
        }
        // Parameters and the request stand at the root, so the deepest value is the object's own.
        let read = since.iter().rev().max_by_key(|sighting| sighting.node.map(|node| node.path().depth())).copied();
        let right_text = self.source.get(right_expr.span.clone()).unwrap_or_default().as_bytes().as_ptr_range();
        let is_right = read.is_some_and(|read| right_text.contains(&read.text.as_ptr()));
        let (shown, value) = if is_right { (right_expr, right) } else { (left_expr, left) };
        let node = read.and_then(|read| read.node);
        self.keep_since(mark, |seen| matches!(seen, Seen::Missing(_) | Seen::Present));
        self.note(shown, node, Seen::Compared { value, excess, is_right });
    }
}

fn excess(left: Value<'_>, right: Value<'_>) -> Option<f64> {
    match (left, right) {
        (Value::Quantity(a), Value::Quantity(b)) => Some((a - b).ceil_millis() as f64),
        (Value::Duration(a), Value::Duration(b)) => Some(a as f64 - b as f64),
        _ => Some(left.number()? - right.number()?),
    }
}
