//! A condition with the words for its breach: a site's policy, a validation of an admission policy, or a CRD's rule.

use super::{CompileError, Evidence, Inputs, Program, Scope, Verdict};
use crate::diagnostic::Span;
use crate::diagnostic::words::quote;
use crate::document::{Lookup, Node, Unreadable};

#[derive(Clone, Debug)]
pub struct Assertion {
    pub condition: Result<Program, CompileError>,
    message: Option<Box<str>>,
    /// Its value outranks `message`.
    pub message_expression: Option<Result<Program, CompileError>>,
}

/// An assertion that does not hold, or of which we cannot tell.
#[derive(Clone, Debug)]
pub struct Breach {
    pub verdict: Verdict,
    /// The author's words, or else the condition.
    pub message: String,
    /// Absent where it would take too many steps.
    pub evidence: Option<Evidence>,
}

impl Assertion {
    /// All three sources have `message` and `messageExpression` beside the condition, which stands under `key`.
    pub fn read(map: Node<'_>, key: &str, scope: Scope<'_>) -> Self {
        Self {
            condition: Program::compile(map.get(key).map_or("", Node::text), scope),
            message: map.get("message").filled().map(|text| super::one_line(text).into()),
            message_expression: map.get("messageExpression").filled().map(|text| Program::compile(text, scope)),
        }
    }

    /// Whether it names the input at this position of its scope.
    pub fn reads(&self, input: usize) -> bool {
        let mut programs = self.message_expression.iter().chain([&self.condition]).flatten();
        programs.any(|program| program.reads(input))
    }

    /// `None` if it holds. Adds the steps that it took to `steps`.
    pub fn judge(&self, inputs: Inputs<'_>, steps: &mut usize) -> Option<Breach> {
        let verdict = Verdict::of(&self.condition, inputs, steps);
        let program = self.condition.as_ref().ok();
        let evidence = match verdict {
            Verdict::Holds => return None,
            Verdict::Fails | Verdict::Error(_) => program.and_then(|program| program.evidence(inputs)),
            Verdict::Exhausted | Verdict::Unknown(_) => None,
        };
        let computed = self.message_expression.iter().flatten().find_map(|program| program.message(inputs));
        let message = computed.or_else(|| self.message.as_deref().map(str::to_owned)).unwrap_or_else(|| {
            format!("{} must hold", program.map_or("the expression".to_owned(), |program| quote(&program.text())))
        });
        Some(Breach { verdict, message, evidence })
    }
}

impl Verdict {
    /// Of an expression that may be past what we can compile. Adds the steps that it took to `steps`.
    pub fn of(compiled: &Result<Program, CompileError>, inputs: Inputs<'_>, steps: &mut usize) -> Self {
        let (verdict, taken) = match compiled {
            Ok(program) => program.test(inputs),
            Err(error) => (Self::Unknown(error.as_unknown()), 0),
        };
        *steps += taken;
        verdict
    }
}

impl CompileError {
    pub(super) fn as_unknown(&self) -> String {
        format!("an expression that willrun cannot run ({})", self.message)
    }

    /// Points into `expression` where it is written as it reads, and else quotes the place.
    pub fn within(&self, expression: Node<'_>) -> Unreadable {
        let (span, text) = (expression.span(), expression.text());
        let (start, place) = match (span.end() - span.start()).checked_sub(text.len()) {
            Some(quotes @ (0 | 2)) if !text.contains('\n') => (span.start() + quotes / 2 + self.offset, String::new()),
            _ => {
                let rest = text.get(self.offset..).and_then(|rest| rest.lines().next()).filter(|rest| !rest.is_empty());
                (span.start(), rest.map(|rest| format!(" at {}", quote(rest))).unwrap_or_default())
            }
        };
        let message = format!("the expression does not compile{place}: {}", self.message);
        Unreadable { span: Span::new(start, span.end()), message }
    }
}
